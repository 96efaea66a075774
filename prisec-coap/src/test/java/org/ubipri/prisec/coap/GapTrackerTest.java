package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.ubipri.prisec.coap.spi.QueueState;

class GapTrackerTest {
    private final RecordingListener listener = new RecordingListener();
    private final GapTracker gaps = new GapTracker("#", listener);

    @Test
    void reportsEachLossOnceThoughTotalsAreRepeatedOrOvertaken() {
        for (int dropped : new int[] {0, 2, 2, 5, 3, 5}) {
            gaps.update(new QueueState(1, dropped, 0));
        }
        gaps.update(new QueueState(1, 5, 1));
        gaps.update(new QueueState(1, 5, 1));

        assertThat(listener.events).containsExactly("missed 2 of #", "missed 3 of #", "missed some of #");
    }

    @Test
    void anotherQueueIsAGapOfUnknownSizeAndCountsAfresh() {
        gaps.update(new QueueState(1, 5, 0));
        gaps.update(new QueueState(2, 1, 0));
        gaps.update(new QueueState(2, 2, 0));

        assertThat(listener.events).containsExactly("missed 5 of #", "missed some of #", "missed 1 of #");
    }
}
