package org.ubipri.prisec.mqtt.spi.connection;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PacketIdGapsTest {
    private final PacketIdGaps ids = new PacketIdGaps(() -> 0);

    @Test
    void aJumpAfterCountingUpIsAGapAndAWrapIsNot() {
        assertThat(IntStream.rangeClosed(65_500, 65_535).map(ids::skippedBefore))
                .containsOnly(0);

        assertThat(IntStream.of(1, 0, 2, 10, 13).map(ids::skippedBefore)).containsExactly(0, 0, 0, 7, 2);
    }

    @Test
    void aBrokerThatReusesIdsShowsNoGap() {
        assertThat(IntStream.rangeClosed(1, 50).map(ids::skippedBefore)).containsOnly(0);

        assertThat(IntStream.of(1, 2, 7, 3, 40).map(ids::skippedBefore)).containsOnly(0);
        assertThat(IntStream.rangeClosed(1, 20).map(ids::skippedBefore)).containsOnly(0);
        assertThat(ids.skippedBefore(31)).as("after ten that are still in use").isZero();
    }
}
