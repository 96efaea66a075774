package org.ubipri.prisec.mqtt.spi.connection;

import java.util.BitSet;

/**
 * The packet ids that a broker has skipped and not yet sent. Mosquitto numbers a message before it drops it from a full
 * queue, and says nothing else. It may also send a new message ahead of its queue, so a skipped id can still follow.
 * Other brokers, such as HiveMQ, reuse ids and pass over those that are still in use. So a jump counts only once the ids
 * have been seen to count up, and never after one has been used twice.
 */
final class PacketIdGaps {
    static final int CONVINCING_RUN = 16;

    private static final int LAST_ID = 65_535;

    /** An id that is at most this far below the highest has gone back. Any other has jumped, and perhaps wrapped. */
    private static final int BEHIND = LAST_ID / 8;

    private final BitSet seen = new BitSet();
    private final BitSet skipped = new BitSet();

    /** Those of {@link #skipped} that stand for a lost message unless they follow. */
    private final BitSet suspect = new BitSet();

    /** Those of {@link #skipped} that {@link #endCheck} gives up on. */
    private final BitSet checked = new BitSet();

    private int highest;
    private int spareOfHighest;
    private int last;
    private int run;
    private boolean reused;

    /**
     * Returns whether the id came late or again, and so was below the highest.
     *
     * @param spare how many ids the delivery before this one may have used up beside its own
     */
    boolean add(int id, boolean redelivered, int spare) {
        boolean late = skipped.get(id) || isBehind(id);
        reused |= late && seen.get(id) && !redelivered;
        if (last == 0 || distance(last, id) <= 1 + spare) {
            run = Math.min(run + 1, CONVINCING_RUN);
        } else if (run < CONVINCING_RUN) {
            run = 0;
        }
        excuse(spare);
        if (!late && !reused) {
            advanceTo(id);
        }
        last = id;
        seen.set(id);
        skipped.clear(id);
        suspect.clear(id);
        checked.clear(id);
        return late;
    }

    private void excuse(int spare) {
        for (int i = 0; i < spare; i++) {
            suspect.clear(after(last + i));
        }
        if (last == highest) {
            spareOfHighest = spare;
        }
    }

    private void advanceTo(int id) {
        for (int passed = after(highest); highest != 0 && passed != id; passed = after(passed)) {
            seen.clear(passed);
            skipped.set(passed);
            suspect.set(passed, run == CONVINCING_RUN && distance(highest, passed) > spareOfHighest);
        }
        highest = id;
    }

    /** Whether the first id of a new connection shows that the broker counts on from where it was. */
    boolean continuesWith(int id, boolean redelivered) {
        return highest != 0 && !reused && (id == after(highest) || skipped.get(id) || (redelivered && isBehind(id)));
    }

    boolean follows(int id) {
        return id == after(last);
    }

    boolean hasSkipped() {
        return !reused && !skipped.isEmpty();
    }

    boolean hasSuspects() {
        return !reused && !suspect.isEmpty();
    }

    void beginCheck() {
        checked.or(skipped);
    }

    /** Gives up on the ids that have been missing since {@link #beginCheck}, and returns how many messages they stand for. */
    int endCheck(int spare) {
        excuse(spare);
        skipped.andNot(checked);
        checked.and(suspect);
        suspect.andNot(checked);
        int lost = checked.cardinality();
        checked.clear();
        return reused ? 0 : lost;
    }

    private boolean isBehind(int id) {
        return highest != 0 && distance(id, highest) < BEHIND;
    }

    private static int after(int id) {
        return id % LAST_ID + 1;
    }

    private static int distance(int from, int to) {
        return (to - from + LAST_ID) % LAST_ID;
    }
}
