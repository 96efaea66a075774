package org.ubipri.prisec.keys.spi.link;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapPlanTest {
    private static final long MIB = 1 << 20;

    @Test
    void theSharesAndTheCopiesLeaveRoomForTheProgramOnEveryHeap() {
        for (long heap = 256 * MIB; heap <= 32_768 * MIB; heap += 16 * MIB) {
            HeapPlan plan = new HeapPlan(heap);
            long shares = plan.restBodyBytes()
                    + plan.restAnswerBytes()
                    + plan.incomingCopyBytes()
                    + plan.outgoingCopyBytes()
                    + plan.pageCacheBytes()
                    + (long) plan.rows() * HeapPlan.BYTES_PER_ROW
                    + plan.coapBodyBytes()
                    + plan.coapRecentBytes()
                    + plan.brokerQueueBytes();

            assertThat(heap - shares).as("left of %d MiB", heap / MIB).isGreaterThanOrEqualTo(64 * MIB);
        }
    }
}
