package org.ubipri.prisec.client.internal;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.internal.keys.AgeRules;
import org.ubipri.prisec.client.internal.keys.LinkClient;
import org.ubipri.prisec.client.internal.keys.ProofCheck;
import org.ubipri.prisec.client.internal.keys.ReadKeys;
import org.ubipri.prisec.client.internal.keys.ReadKeys.ReadKey;
import org.ubipri.prisec.client.internal.keys.WriteKey;
import org.ubipri.prisec.client.internal.keys.WriteKeys;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.MessageType;

/** Seals and opens for requests and responses that the application carries itself. Each waits for its own key only. */
public final class DirectKeys {
    /** For {@link #seal}: the key's lease is proof enough. */
    public static final long ANY_TIME = Long.MIN_VALUE;

    private final LinkClient link;
    private final WriteKeys writeKeys;
    private final ReadKeys readKeys;
    private final Subscriptions subscriptions;
    private final AgeRules ages = new AgeRules();
    private final long timeoutMillis;
    private final List<Waiting<?>> pending = new ArrayList<>();

    public record Sealed(WriteKey key, byte[] envelope) {}

    /** {@code keyConfirmedAt} is when the key service was last asked about the message's key */
    public record Opened(Message message, long keyConfirmedAt) {}

    @FunctionalInterface
    private interface Attempt<T> {
        /** Null until the key service has answered. */
        @Nullable
        T make() throws BadFrameException;
    }

    private record Waiting<T>(Attempt<T> attempt, Promise<T> outcome, long timesOutAt) {
        boolean finishes(long now) {
            try {
                T result = outcome.isDone() ? null : attempt.make();
                if (result != null) {
                    outcome.complete(result);
                } else if (now >= timesOutAt) {
                    outcome.fail(Reason.UNREACHABLE);
                }
            } catch (BadFrameException e) {
                outcome.fail(e.reason());
            }
            return outcome.isDone();
        }
    }

    DirectKeys(
            LinkClient link, WriteKeys writeKeys, ReadKeys readKeys, Subscriptions subscriptions, long timeoutMillis) {
        this.subscriptions = subscriptions;
        this.link = link;
        this.writeKeys = writeKeys;
        this.readKeys = readKeys;
        this.timeoutMillis = timeoutMillis;
    }

    /** Uses a key that the key service has vouched for at {@code confirmedSince} or later, unless the service is down. */
    public void seal(String topic, byte[] binding, byte[] payload, long confirmedSince, Promise<Sealed> outcome) {
        await(outcome, () -> {
            WriteKey key = writeKeys.find(topic, payload.length);
            if (key == null) {
                writeKeys.ask(topic, payload.length, refusal -> {
                    if (refusal != Reason.BUSY) {
                        outcome.fail(refusal);
                    }
                });
                return null;
            }
            if (!key.lease.wasConfirmedSince(confirmedSince) && !key.lease.isHeld()) {
                key.lease.confirm();
            }
            return key.lease.isReady() ? new Sealed(key, key.seal(MessageType.LIVE, topic, binding, payload)) : null;
        });
    }

    /** Asks the key service whether the key has been retired or is refused. */
    public void isWithdrawn(WriteKey key, Promise<Boolean> outcome) {
        key.lease.confirm();
        await(outcome, () -> key.lease.isHeld() ? null : key.isWithdrawn());
    }

    /** A response needs no window and no age: it is bound to a request, which takes only one. */
    public void open(String topic, byte[] binding, Envelope envelope, boolean isRequest, Promise<Opened> outcome) {
        long arrival = readKeys.nextArrival();
        long arrivedAt = link.now();
        ProofCheck check = new ProofCheck();
        outcome.whenDone(check::cancel, failure -> check.cancel());
        await(outcome, () -> {
            if (envelope.retained()) {
                throw new BadFrameException(Reason.NOT_RETAINABLE);
            }
            ReadKey key = readKeys.ready(envelope.keyId(), arrival);
            byte[] payload = key == null ? null : readKeys.open(key, arrival, envelope, topic, binding, check);
            if (key == null || payload == null) {
                return null;
            }
            if (isRequest) {
                if (!ages.admit(key.lease, envelope, topic, arrivedAt, subscriptions.subscribedAt(topic))) {
                    return null;
                }
                readKeys.recordCounter(key, topic, envelope.counter());
            }
            return new Opened(new OpenedMessage(topic, key.lease, envelope, payload, null), key.lease.confirmedAt());
        });
    }

    boolean isWaiting() {
        return !pending.isEmpty();
    }

    void pump() {
        pending.removeIf(waiting -> waiting.finishes(link.now()));
    }

    void close() {
        pending.forEach(waiting -> waiting.outcome().fail(Reason.CLOSED));
    }

    private <T> void await(Promise<T> outcome, Attempt<T> attempt) {
        pending.add(new Waiting<>(attempt, outcome, link.now() + timeoutMillis));
    }
}
