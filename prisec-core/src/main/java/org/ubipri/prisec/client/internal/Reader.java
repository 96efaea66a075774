package org.ubipri.prisec.client.internal;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.internal.keys.AgeRules;
import org.ubipri.prisec.client.internal.keys.LeasedKey;
import org.ubipri.prisec.client.internal.keys.LinkClient;
import org.ubipri.prisec.client.internal.keys.ProofCheck;
import org.ubipri.prisec.client.internal.keys.ReadKeys;
import org.ubipri.prisec.client.internal.keys.ReadKeys.ReadKey;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.transport.Receipt;

/**
 * Opens messages in the order of their arrival. A message that waits for its key holds up the rest; only while the key
 * service is down may those of other writers pass it.
 */
public final class Reader {
    private static final int LOOK_AHEAD = 64;

    public final MessagesAwaitingSubscription awaitingSubscription;

    private final LinkClient link;
    private final ReadKeys keys;
    private final Subscriptions subscriptions;
    private final HandlerDispatcher dispatcher;
    private final KeyRevalidator revalidator;
    private final AgeRules ages = new AgeRules();
    private final HandlerQueue handlerQueue = new HandlerQueue();
    private final Deque<IncomingMessage> queue = new ArrayDeque<>();

    Reader(
            LinkClient link,
            ReadKeys keys,
            Subscriptions subscriptions,
            HandlerDispatcher dispatcher,
            KeyRevalidator revalidator) {
        this.link = link;
        this.keys = keys;
        this.subscriptions = subscriptions;
        this.dispatcher = dispatcher;
        this.revalidator = revalidator;
        this.awaitingSubscription = new MessagesAwaitingSubscription(dispatcher);
    }

    /** {@code done} runs once the application has handled the message or been told of its rejection. */
    public void add(String topic, byte[] frame, Runnable done) {
        queue.add(
                new IncomingMessage(keys.nextArrival(), link.now(), topic, frame, done, null, new ProofCheck(), null));
    }

    /** A persistent session's message waits for its handler. */
    public void addKept(String topic, byte[] frame, Receipt receipt) {
        queue.add(new IncomingMessage(
                keys.nextArrival(), link.now(), topic, frame, receipt::acknowledge, receipt, new ProofCheck(), null));
    }

    void onSubscribed(TopicFilter filter) {
        awaitingSubscription.claim(filter).forEach(queue::addFirst);
    }

    void onDetached() {
        handlerQueue.takeBack().forEach(queue::addFirst);
    }

    boolean isWaiting() {
        return !queue.isEmpty();
    }

    void pump() {
        Set<String> stuckWriters = new HashSet<>();
        Iterator<IncomingMessage> rest = queue.iterator();
        while (rest.hasNext()) {
            IncomingMessage incoming = rest.next();
            if (advance(incoming, stuckWriters)) {
                incoming.check().cancel();
                rest.remove();
            } else if (!link.isSilent()) {
                prefetch(rest);
                return;
            }
        }
    }

    /** Returns whether the message has left the queue. */
    private boolean advance(IncomingMessage incoming, Set<String> stuckWriters) {
        // An empty payload only clears a retained message, and a wide filter takes in the links as well.
        if ((incoming.opened() == null && incoming.frame().length == 0) || LinkTopics.ALL.matches(incoming.topic())) {
            dispatcher.skip(incoming.done());
            return true;
        }
        List<Subscriber> handlers = subscriptions.handlersOf(incoming.topic());
        if (handlers.isEmpty()) {
            Receipt receipt = incoming.receipt();
            if (receipt == null) {
                // It was on its way when its subscription was closed.
                dispatcher.skip(incoming.done());
            } else {
                awaitingSubscription.add(incoming, receipt);
            }
            return true;
        }
        try {
            OpenedMessage message = incoming.opened() == null ? open(incoming, stuckWriters) : incoming.opened();
            if (message == null) {
                return false;
            }
            dispatcher.deliver(message, handlerQueue.add(incoming.openedAs(message), handlers), incoming.done());
        } catch (BadFrameException e) {
            dispatcher.reject(RejectionEvent.message(incoming.topic(), e.reason()), incoming.done());
        }
        return true;
    }

    /** Parse, find the key, check the scope, the proof, the tag and the time, and only then record the counter. */
    private @Nullable OpenedMessage open(IncomingMessage incoming, Set<String> stuckWriters) throws BadFrameException {
        String topic = incoming.topic();
        Envelope envelope = Envelope.parse(incoming.frame());
        ReadKey key = keys.ready(envelope.keyId(), incoming.arrival());
        if (key == null || stuckWriters.contains(key.lease.writer)) {
            stuckWriters.add(keys.writerOf(envelope.keyId()));
            return null;
        }
        LeasedKey lease = key.lease;
        byte[] payload =
                keys.open(key, incoming.arrival(), envelope, topic, MessageCipher.NO_BINDING, incoming.check());
        if (payload == null) {
            if (incoming.check().isPending()) {
                stuckWriters.add(lease.writer);
            }
            return null;
        }
        if (envelope.retained() && !lease.kind.isRetainable()) {
            throw new BadFrameException(Reason.NOT_RETAINABLE);
        }
        long arrivedAt = incoming.arrivedAt();
        // A command's time on its way counts towards its lease, as does its time in this client.
        long waitingSince = AgeRules.sealedBy(lease, envelope, arrivedAt);
        ValidityCheck validity = new ValidityCheck(lease, waitingSince, link.now(), revalidator);
        Reason refusal = revalidator.refusalOf(lease, waitingSince);
        if (!ages.admit(lease, envelope, topic, arrivedAt, subscriptions.expectsMessagesSince(topic))
                || (refusal == null && !revalidator.isConfirmed(lease, waitingSince))) {
            stuckWriters.add(lease.writer);
            return null;
        }
        if (envelope.retained()) {
            ages.recordRetained(lease, envelope, topic, arrivedAt);
        } else {
            keys.recordCounter(key, topic, envelope.counter());
        }
        if (refusal != null) {
            throw new BadFrameException(refusal);
        }
        return new OpenedMessage(topic, lease, envelope, payload, validity);
    }

    private void prefetch(Iterator<IncomingMessage> rest) {
        for (int ahead = 0; ahead < LOOK_AHEAD && rest.hasNext(); ahead++) {
            IncomingMessage incoming = rest.next();
            try {
                keys.prefetch(Envelope.parse(incoming.frame()), incoming.arrival(), incoming.topic(), incoming.check());
            } catch (BadFrameException e) {
                // It needs no key, and is rejected when it is first in the queue.
            }
        }
    }
}
