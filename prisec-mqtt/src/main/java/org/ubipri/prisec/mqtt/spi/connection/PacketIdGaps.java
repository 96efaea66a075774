package org.ubipri.prisec.mqtt.spi.connection;

import java.util.function.IntSupplier;

/**
 * Finds gaps in the packet ids of one connection's deliveries. Mosquitto numbers a message before it drops it from a
 * full queue, and says nothing else. Other brokers, such as HiveMQ, reuse ids and pass over those that are still in use.
 * So a jump counts only once the ids have been seen to count up, and never after one has gone back.
 */
final class PacketIdGaps {
    static final int CONVINCING_RUN = 16;

    private static final int LAST_ID = 65_535;

    private final IntSupplier spare;
    private int last;
    private int run;
    private boolean reused;

    /** {@code spare} says how many ids the last delivery may have used up beside its own. */
    PacketIdGaps(IntSupplier spare) {
        this.spare = spare;
    }

    /** How many ids were left out before this one. The id 0 stands for QoS 0. */
    int skippedBefore(int id) {
        if (id == 0) {
            return 0;
        }
        int skipped = last == 0 ? 0 : (id - last - 1 + LAST_ID) % LAST_ID;
        last = id;
        reused |= skipped > LAST_ID - LAST_ID / 8;
        skipped -= skipped == 0 || reused ? 0 : Math.min(skipped, spare.getAsInt());
        if (skipped == 0) {
            run = Math.min(run + 1, CONVINCING_RUN);
        } else if (run < CONVINCING_RUN) {
            run = 0;
        }
        return run == CONVINCING_RUN && !reused ? skipped : 0;
    }
}
