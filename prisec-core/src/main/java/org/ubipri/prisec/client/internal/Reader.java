package org.ubipri.prisec.client.internal;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.internal.ReadKeys.ReadKey;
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
    private static final int LOOK_AHEAD = 32;

    public final Unclaimed unclaimed;

    private final LinkClient link;
    private final ReadKeys keys;
    private final Subscriptions subscriptions;
    private final Application application;
    private final Rechecks rechecks;
    private final HandlerQueue queued = new HandlerQueue();
    private final Deque<Incoming> line = new ArrayDeque<>();

    Reader(LinkClient link, ReadKeys keys, Subscriptions subscriptions, Application application, Rechecks rechecks) {
        this.link = link;
        this.keys = keys;
        this.subscriptions = subscriptions;
        this.application = application;
        this.rechecks = rechecks;
        this.unclaimed = new Unclaimed(application);
    }

    /** {@code done} runs once the application has handled the message or been told of its rejection. */
    public void add(String topic, byte[] frame, Runnable done) {
        line.add(new Incoming(keys.nextArrival(), link.now(), topic, frame, done, null, null));
    }

    /** A persistent session's message waits for its handler. */
    public void addKept(String topic, byte[] frame, Receipt receipt) {
        line.add(new Incoming(keys.nextArrival(), link.now(), topic, frame, receipt::acknowledge, receipt, null));
    }

    void onSubscribed(TopicFilter filter) {
        unclaimed.claim(filter).forEach(line::addFirst);
    }

    void onDetached() {
        queued.takeBack().forEach(line::addFirst);
    }

    public void addGap(String filter, OptionalLong count) {
        application.reportGap(Rejected.gap(filter, count));
    }

    boolean isWaiting() {
        return !line.isEmpty();
    }

    void pump() {
        Set<String> stuckWriters = new HashSet<>();
        Iterator<Incoming> rest = line.iterator();
        while (rest.hasNext()) {
            if (advance(rest.next(), stuckWriters)) {
                rest.remove();
            } else if (!link.isSilent()) {
                prefetch(rest);
                return;
            }
        }
    }

    /** Returns whether the message has left the line. */
    private boolean advance(Incoming incoming, Set<String> stuckWriters) {
        // An empty payload only clears a retained message, and a wide filter takes in the links as well.
        if ((incoming.opened() == null && incoming.frame().length == 0) || LinkTopics.ALL.matches(incoming.topic())) {
            application.skip(incoming.done());
            return true;
        }
        List<Subscriber> handlers = subscriptions.handlersOf(incoming.topic());
        if (handlers.isEmpty()) {
            Receipt receipt = incoming.receipt();
            if (receipt == null) {
                // It was on its way when its subscription was closed.
                application.skip(incoming.done());
            } else {
                unclaimed.add(incoming, receipt);
            }
            return true;
        }
        try {
            OpenedMessage message = incoming.opened() == null ? open(incoming, stuckWriters) : incoming.opened();
            if (message == null) {
                return false;
            }
            application.deliver(message, queued.add(incoming.openedAs(message), handlers), incoming.done());
        } catch (BadFrameException e) {
            application.reject(Rejected.message(incoming.topic(), e.reason()), incoming.done());
        }
        return true;
    }

    /** Parse, find the key, check the scope, check the tag, and only then record the counter. */
    private @Nullable OpenedMessage open(Incoming incoming, Set<String> stuckWriters) throws BadFrameException {
        String topic = incoming.topic();
        Envelope envelope = Envelope.parse(incoming.frame());
        ReadKey key = keys.ready(envelope.keyId(), incoming.arrival());
        if (key == null || stuckWriters.contains(key.lease.writer)) {
            stuckWriters.add(keys.writerOf(envelope.keyId()));
            return null;
        }
        OpenedMessage message = keys.open(key, incoming.arrival(), envelope, topic, MessageCipher.NO_BINDING);
        if (message == null) {
            return null;
        }
        Validity validity = new Validity(key.lease, incoming.arrivedAt(), link.now(), rechecks);
        Reason refusal = rechecks.refusalOf(validity);
        if (refusal == null && !rechecks.isConfirmed(validity)) {
            stuckWriters.add(key.lease.writer);
            return null;
        }
        if (!envelope.retained()) {
            keys.recordCounter(key, topic, envelope.counter());
        } else if (!key.lease.kind.isRetainable()) {
            throw new BadFrameException(Reason.NOT_RETAINABLE);
        }
        if (refusal != null) {
            throw new BadFrameException(refusal);
        }
        return message.with(validity);
    }

    private void prefetch(Iterator<Incoming> rest) {
        for (int ahead = 0; ahead < LOOK_AHEAD && rest.hasNext(); ahead++) {
            Incoming incoming = rest.next();
            try {
                keys.prefetch(Envelope.parse(incoming.frame()).keyId(), incoming.arrival());
            } catch (BadFrameException e) {
                // It needs no key, and is rejected in its turn.
            }
        }
    }
}
