package org.ubipri.prisec.client.internal;

import java.util.Optional;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.internal.keys.LeasedKey;

/** Whether a message that was opened earlier may still be acted on. It holds no payload. Thread-safe. */
public final class ValidityCheck {

    private final LeasedKey key;
    private final long arrivedAt;

    private final KeyRevalidator revalidator;
    private final long invalidations;
    private final long uncertainFrom;

    /** Thrown from a handler whose client is closing, it leaves the message unacknowledged. */
    public static final class Undecided extends PrisecException {
        public Undecided(PrisecException cause) {
            super(cause.reason(), cause.reason().explanation(), cause);
        }
    }

    ValidityCheck(LeasedKey key, long arrivedAt, long openedAt, KeyRevalidator revalidator) {
        this.key = key;
        this.arrivedAt = arrivedAt;
        this.revalidator = revalidator;
        this.invalidations = key.invalidations();
        long leaseLeft = key.channelLeaseMillis() - (openedAt - arrivedAt);
        long certainFor = Math.min(LeasedKey.SHORTEST_LEASE_MILLIS - 1, leaseLeft);
        this.uncertainFrom = key.isCommandKey() ? openedAt + certainFor + 1 : Long.MAX_VALUE;
    }

    /**
     * Why it must be dropped. If there is cause for doubt, this waits for the key service as a message that has just
     * arrived would.
     *
     * @throws PrisecException if the client closes meanwhile. A handler that lets it pass leaves its message
     *     unacknowledged
     */
    public Optional<Reason> refusal() {
        long now = revalidator.now();
        boolean certain = key.invalidations() == invalidations && !key.endedBefore(now + 1) && now < uncertainFrom;
        // A handler may have left the interrupt flag set, which would end the wait at once.
        boolean interrupted = !certain && Thread.interrupted();
        try {
            return certain ? Optional.empty() : revalidator.await(key, arrivedAt);
        } catch (PrisecException e) {
            throw new Undecided(e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
