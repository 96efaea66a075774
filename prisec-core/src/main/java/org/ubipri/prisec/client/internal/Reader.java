package org.ubipri.prisec.client.internal;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.internal.LinkTopics;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.internal.ReadKeys.ReadKey;
import org.ubipri.prisec.envelope.internal.BadFrameException;
import org.ubipri.prisec.envelope.internal.Envelope;
import org.ubipri.prisec.envelope.internal.MessageCipher;

/**
 * Opens messages in the order of their arrival. A message that waits for its key holds up the rest; only while the key
 * service is down may those of other writers pass it.
 */
final class Reader {
    private static final int LOOK_AHEAD = 32;

    private final LinkClient link;
    private final ReadKeys keys;
    private final Subscriptions subscriptions;
    private final Application application;
    private final Deque<Incoming> line = new ArrayDeque<>();

    private record Incoming(long arrival, String topic, byte[] frame, Runnable done) {}

    Reader(LinkClient link, ReadKeys keys, Subscriptions subscriptions, Application application) {
        this.link = link;
        this.keys = keys;
        this.subscriptions = subscriptions;
        this.application = application;
    }

    /** {@code done} runs once the application has handled the message or been told of its rejection. */
    void add(String topic, byte[] frame, Runnable done) {
        line.add(new Incoming(keys.nextArrival(), topic, frame, done));
    }

    void addGap(String filter, OptionalLong count) {
        application.reject(Rejected.gap(filter, count), () -> {});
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
        List<Consumer<Message>> handlers = subscriptions.handlersOf(incoming.topic());
        if (handlers.isEmpty() && subscriptions.areStillBeingMade()) {
            return false;
        }
        // An empty payload only clears a retained message, and a wide filter takes in the links as well.
        if (handlers.isEmpty() || incoming.frame().length == 0 || LinkTopics.ALL.matches(incoming.topic())) {
            application.skip(incoming.done());
            return true;
        }
        try {
            Message message = open(incoming, stuckWriters);
            if (message == null) {
                return false;
            }
            application.deliver(message, handlers, incoming.done());
        } catch (BadFrameException e) {
            application.reject(Rejected.message(incoming.topic(), e.reason()), incoming.done());
        }
        return true;
    }

    /** Parse, find the key, check the scope, check the tag, and only then record the counter. */
    private @Nullable Message open(Incoming incoming, Set<String> stuckWriters) throws BadFrameException {
        String topic = incoming.topic();
        Envelope envelope = Envelope.parse(incoming.frame());
        ReadKey key = keys.ready(envelope.keyId(), incoming.arrival());
        if (key == null || stuckWriters.contains(key.lease().writer)) {
            stuckWriters.add(keys.writerOf(envelope.keyId()));
            return null;
        }
        LeasedKey lease = key.lease();
        Message message = lease.open(envelope, topic, MessageCipher.NO_BINDING);
        if (!envelope.retained()) {
            key.window().accept(envelope.counter());
        } else if (!lease.kind.isRetainable()) {
            throw new BadFrameException(Reason.NOT_RETAINABLE);
        }
        return message;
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
