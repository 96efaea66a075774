package org.ubipri.prisec.gateway.storage.engine;

import java.util.function.IntPredicate;

/**
 * How long a batch waits for locks before the transactions that have theirs go first. A batch that gives up loses its
 * place in the queue, so each miss doubles the wait. Otherwise gateways with long batches could keep it out for ever.
 */
final class LockTimeout {
    /** Longer than another gateway's usual batch. */
    private static final int SHORTEST_MILLIS = 200;

    private static final int LONGEST_MILLIS = 3200;

    private int millis = SHORTEST_MILLIS;

    /** {@code locking} is given the milliseconds that it may wait, and says whether it has got its locks. */
    boolean attempt(IntPredicate locking) {
        boolean locked = locking.test(millis);
        millis = locked ? SHORTEST_MILLIS : Math.min(2 * millis, LONGEST_MILLIS);
        return locked;
    }
}
