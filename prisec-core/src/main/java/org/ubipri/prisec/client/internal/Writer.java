package org.ubipri.prisec.client.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.internal.OutgoingMessage.Sealed;
import org.ubipri.prisec.client.internal.keys.LeasedKey;
import org.ubipri.prisec.client.internal.keys.LinkClient;
import org.ubipri.prisec.client.internal.keys.WillKey;
import org.ubipri.prisec.client.internal.keys.WriteKey;
import org.ubipri.prisec.client.internal.keys.WriteKeys;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.transport.Transport;
import org.ubipri.prisec.spi.transport.Transport.Outcome;

/**
 * Seals and sends messages in the order of their publishing. A message that waits for its key holds up the rest; only
 * while the key service is down may those on other topics pass it.
 */
public final class Writer {
    private static final long RESEND_PAUSE_MILLIS = 200;

    /** For how long a writer that gets no hints relies on the key service's last answer. */
    private static final long UNHINTED_TRUST_MILLIS = 1000;

    final PlainRetainedValues plainValues = new PlainRetainedValues();

    private final LinkClient link;
    private final WriteKeys keys;
    private final WillKey will;
    private final Transport transport;
    private final Executor session;
    private final long timeoutMillis;
    private final TreeMap<Long, OutgoingMessage> waiting = new TreeMap<>();
    private final TreeMap<Long, OutgoingMessage> inFlight = new TreeMap<>();

    /** Among the unfinished messages. Only that one may be repeated later, or it would replace a newer value. */
    private final Map<String, OutgoingMessage> lastRetained = new HashMap<>();

    private long lastSerial;
    private long queueMovedAt = Long.MIN_VALUE;
    private long resumesAt = Long.MIN_VALUE;
    private boolean paused;

    /** Losses that the transport has reported and this thread has not yet handled. Nothing is sent before it has. */
    private final AtomicInteger unhandledLosses = new AtomicInteger();

    Writer(LinkClient link, WriteKeys keys, WillKey will, Transport transport, Executor session, long timeoutMillis) {
        this.link = link;
        this.keys = keys;
        this.will = will;
        this.transport = transport;
        this.session = session;
        this.timeoutMillis = timeoutMillis;
    }

    public void add(OutgoingMessage message) {
        message.serial = ++lastSerial;
        message.waitingSince = link.now();
        waiting.put(message.serial, message);
        if (message.type == MessageType.RETAINED) {
            plainValues.remove(message.topic);
            lastRetained.put(message.topic, message);
            message.outcome.whenDone(
                    () -> lastRetained.remove(message.topic, message),
                    failure -> session.execute(() -> onRetainedFailed(message, failure.reason())));
        }
    }

    public void forgetRetained(String topic) {
        plainValues.remove(topic);
        lastRetained.remove(topic);
    }

    boolean isWaiting() {
        return !waiting.isEmpty();
    }

    /** When the passing of time alone can next move the queue. Many idle clients must not all wake to find out. */
    long nextDueAt() {
        long earliest = Long.MAX_VALUE;
        if (!waiting.isEmpty()) {
            for (long time : new long[] {timesOutAt(waiting.firstEntry().getValue()), resumesAt, link.silentFrom()}) {
                earliest = time > link.now() ? Math.min(earliest, time) : earliest;
            }
        }
        return earliest;
    }

    void pump() {
        plainValues.takeRevoked().forEach(this::add);
        // After a loss, all that was in flight must be queued again before any of it is sent again.
        if (paused && (!inFlight.isEmpty() || link.now() < resumesAt)) {
            return;
        }
        paused = false;
        Set<String> stuckTopics = new HashSet<>();
        Iterator<OutgoingMessage> queue = waiting.values().iterator();
        while (queue.hasNext() && inFlight.size() < transport.sendWindow() && unhandledLosses.get() == 0) {
            OutgoingMessage message = queue.next();
            if (!stuckTopics.contains(message.topic) && advance(message)) {
                queue.remove();
            } else if (link.isSilent()) {
                stuckTopics.add(message.topic);
            } else {
                return;
            }
        }
    }

    /** A message's time runs only while nothing ahead of it is moving. */
    void failOverdue() {
        while (!waiting.isEmpty()) {
            OutgoingMessage first = waiting.firstEntry().getValue();
            boolean behindATransfer = !inFlight.isEmpty() && inFlight.firstKey() < first.serial;
            if (behindATransfer || link.now() < timesOutAt(first)) {
                return;
            }
            waiting.remove(first.serial);
            // Later messages still need the key. Asking anew for each would throw away every slow reply.
            if (waiting.values().stream().noneMatch(later -> later.topic.equals(first.topic))) {
                keys.stopAsking(first.topic);
            }
            first.timeOut(transport.lastRefusal());
        }
    }

    /** Fails the messages that have no key, for when none can be asked for. */
    public void failKeyless(PrisecException failure) {
        for (OutgoingMessage message : new ArrayList<>(waiting.values())) {
            if (message.sealed == null && keys.find(message.topic, message.payload.length) == null) {
                waiting.remove(message.serial);
                keys.stopAsking(message.topic);
                message.outcome.fail(failure);
            }
        }
    }

    void close() {
        waiting.values()
                .forEach(message -> message.fail(message.mayHaveArrived ? Reason.OUTCOME_UNKNOWN : Reason.CLOSED));
        inFlight.values().forEach(message -> message.fail(Reason.OUTCOME_UNKNOWN));
    }

    private long timesOutAt(OutgoingMessage message) {
        return Math.max(message.waitingSince, queueMovedAt) + timeoutMillis;
    }

    /** Returns whether the message has left the queue. */
    private boolean advance(OutgoingMessage message) {
        Sealed sealed = message.sealed;
        if (sealed == null) {
            return sealAndSend(message);
        }
        return message.unauthorized ? afterUnauthorized(message, sealed.key()) : sendAgain(message, sealed);
    }

    private boolean sealAndSend(OutgoingMessage message) {
        WriteKey key = keys.find(message.topic, message.payload.length);
        if (key == null) {
            long askedUpTo = lastSerial;
            keys.ask(message.topic, message.payload.length, reason -> onRefusal(message, askedUpTo, reason));
            return false;
        }
        if (!transport.bringsHints() && !message.keyConfirmed) {
            // A former reader could overhear a message that the gateway refuses, and a command is never sealed twice.
            message.keyConfirmed = true;
            long trustMillis = key.lease.isCommandKey() ? 0 : UNHINTED_TRUST_MILLIS;
            if (!key.lease.wasConfirmedSince(message.waitingSince - trustMillis)) {
                key.lease.confirm();
            }
        }
        if (!key.lease.isReady()) {
            return false;
        }
        if (message.isRetained() && !key.lease.kind.isRetainable()) {
            message.fail(Reason.NOT_RETAINABLE);
            return true;
        }
        if (message.isRepeat && !key.lease.proven) {
            message.fail(Reason.REVOKED);
            return true;
        }
        byte[] envelope = key.seal(message.type, message.topic, MessageCipher.NO_BINDING, message.payload);
        if (message.type == MessageType.WILL) {
            will.onSealed(key, message.topic);
            message.outcome.complete(envelope);
        } else {
            send(message, new Sealed(key, envelope));
        }
        return true;
    }

    /** Readers drop the copy if both arrive. */
    private boolean sendAgain(OutgoingMessage message, Sealed sealed) {
        LeasedKey lease = sealed.key().lease;
        if (lease.refusal() != null) {
            message.fail(lease.refusal() == Reason.REVOKED ? Reason.REVOKED : Reason.OUTCOME_UNKNOWN);
            return true;
        }
        if (lease.isReady()) {
            send(message, sealed);
            return true;
        }
        return false;
    }

    /**
     * Anyone on the path can forge the gateway's refusal, so only the key service's answer allows a second sealing. If an
     * earlier copy may have got through, nothing does: readers would take the two envelopes for two messages.
     */
    private boolean afterUnauthorized(OutgoingMessage message, WriteKey key) {
        if (key.lease.isHeld()) {
            return false;
        }
        if (key.lease.isCommandKey() || !key.isWithdrawn() || message.sealedAgain || message.mayHaveArrived) {
            message.fail(Reason.OUTCOME_UNKNOWN);
            return true;
        }
        message.sealed = null;
        message.unauthorized = false;
        message.sealedAgain = true;
        return sealAndSend(message);
    }

    private void send(OutgoingMessage message, Sealed sealed) {
        message.sealed = sealed;
        inFlight.put(message.serial, message);
        transport.publish(message.topic, sealed.envelope(), message.isRetained(), outcome -> {
            if (outcome == Outcome.LOST || outcome == Outcome.NOT_SENT) {
                unhandledLosses.incrementAndGet();
            }
            session.execute(() -> onOutcome(message, sealed, outcome));
        });
    }

    private void onOutcome(OutgoingMessage message, Sealed sealed, Outcome outcome) {
        inFlight.remove(message.serial);
        switch (outcome.kind) {
            case DELIVERED -> {
                noteProgress(message);
                if (!sealed.key().lease.proven && message.equals(lastRetained.get(message.topic))) {
                    plainValues.add(message.topic, message.payload, sealed.key().lease);
                }
                message.outcome.complete(sealed.envelope());
            }
            case REFUSED -> {
                noteProgress(message);
                message.outcome.fail(requireNonNull(outcome.refusal));
            }
            case FORBIDDEN -> message.failAtBroker();
            case TOO_LARGE -> message.fail(Reason.TOO_LARGE);
            case NO_BROKER -> message.fail(Reason.NO_BROKER);
            case UNAUTHORIZED -> {
                noteProgress(message);
                message.unauthorized = true;
                sealed.key().lease.confirm();
                waiting.put(message.serial, message);
            }
            case LOST -> {
                if (!message.mayHaveArrived) {
                    noteProgress(message);
                }
                message.mayHaveArrived = true;
                if (message.isRetained() && will.isOn(message.topic)) {
                    // The loss may have set off the will, and readers do not take the same value again after that.
                    message.sealed = null;
                }
                retryLater(message);
            }
            case NOT_SENT -> {
                if (!message.mayHaveArrived) {
                    // By the time that it can leave, its key may be one that a former reader has.
                    message.sealed = null;
                }
                retryLater(message);
            }
        }
    }

    /** Nobody waits for a repeated value, so the client itself tries again. */
    private void onRetainedFailed(OutgoingMessage message, Reason reason) {
        boolean temporary = reason == Reason.UNREACHABLE || reason == Reason.BUSY || reason == Reason.OUTCOME_UNKNOWN;
        if (lastRetained.remove(message.topic, message) && message.isRepeat && temporary) {
            add(OutgoingMessage.repeating(message.topic, message.payload));
        }
    }

    private void noteProgress(OutgoingMessage message) {
        if (waiting.isEmpty() || message.serial < waiting.firstKey()) {
            queueMovedAt = link.now();
        }
    }

    private void retryLater(OutgoingMessage message) {
        unhandledLosses.decrementAndGet();
        paused = true;
        resumesAt = link.now() + RESEND_PAUSE_MILLIS;
        waiting.put(message.serial, message);
    }

    /** A refusal applies to the messages on its topic that were queued when the request was made. */
    private void onRefusal(OutgoingMessage asker, long askedUpTo, Reason reason) {
        for (OutgoingMessage message :
                new ArrayList<>(waiting.headMap(askedUpTo, true).values())) {
            boolean concerned = message.sealed == null
                    && message.topic.equals(asker.topic)
                    && (reason != Reason.NO_SUITE || message.payload.length >= asker.payload.length);
            if (concerned && reason == Reason.BUSY) {
                message.reasonIfTimedOut = reason;
            } else if (concerned) {
                waiting.remove(message.serial);
                message.fail(reason);
            }
        }
    }
}
