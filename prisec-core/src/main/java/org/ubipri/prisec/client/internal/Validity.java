package org.ubipri.prisec.client.internal;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.spi.protocol.ChannelKind;

/** Whether a message that was opened earlier may still be acted on. It holds no payload. Thread-safe. */
public final class Validity {
    /** The shortest lease that a channel can have. */
    private static final long SHORTEST_LEASE_MILLIS = 1000;

    final LeasedKey key;
    final long arrivedAt;

    private final Rechecks rechecks;
    private final long doubts;
    private final long uncertainFrom;

    /** Thrown from a handler whose client is closing, it leaves the message unacknowledged. */
    public static final class Undecided extends PrisecException {
        public Undecided(PrisecException cause) {
            super(cause.reason(), cause.reason().explanation(), cause);
        }
    }

    Validity(LeasedKey key, long arrivedAt, long openedAt, Rechecks rechecks) {
        this.key = key;
        this.arrivedAt = arrivedAt;
        this.rechecks = rechecks;
        this.doubts = key.doubts();
        this.uncertainFrom = isOfCommand()
                ? openedAt + Math.min(SHORTEST_LEASE_MILLIS - 1, key.channelLeaseMillis() - (openedAt - arrivedAt)) + 1
                : Long.MAX_VALUE;
    }

    /** Of a message that a subscription's handler was given. */
    public static Validity of(Message message) {
        return requireNonNull(((OpenedMessage) message).validity());
    }

    /**
     * Why it must be dropped. If there is cause for doubt, this waits for the key service as a message that has just
     * arrived would.
     *
     * @throws PrisecException if the client closes meanwhile. A handler that lets it pass leaves its message
     *     unacknowledged
     */
    public Optional<Reason> refusal() {
        long now = rechecks.now();
        boolean certain = key.doubts() == doubts && !key.endedBefore(now + 1) && now < uncertainFrom;
        // A handler may have left it set, and there would be no waiting.
        boolean interrupted = !certain && Thread.interrupted();
        try {
            return certain ? Optional.empty() : rechecks.await(this);
        } catch (PrisecException e) {
            throw new Undecided(e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    boolean isOfCommand() {
        return key.kind == ChannelKind.COMMANDS;
    }

    boolean mayBeTooOld(long now) {
        return isOfCommand() && now - arrivedAt >= SHORTEST_LEASE_MILLIS;
    }
}
