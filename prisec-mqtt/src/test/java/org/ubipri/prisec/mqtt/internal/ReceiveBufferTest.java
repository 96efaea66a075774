package org.ubipri.prisec.mqtt.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.mqtt.spi.connection.Threads;

class ReceiveBufferTest {
    private static final byte[] LARGE = new byte[300_000];

    private final List<String> dropped = new CopyOnWriteArrayList<>();
    private ReceiveBuffer buffer =
            new ReceiveBuffer(1 << 20, Duration.ofHours(1).toNanos(), () -> false, dropped::add);

    @Test
    void holdsPahoBackUntilAMessageLeavesOrAReplyIsDue() throws Exception {
        buffer.add("a", LARGE);
        FutureTask<Boolean> second = addAndSeeItWait("b");
        assertThat(buffer.take().topic()).isEqualTo("a");
        second.get();

        FutureTask<Boolean> third = addAndSeeItWait("c");
        buffer.expectReply(true);
        third.get();
    }

    @Test
    void dropsOnlyWhatIsPastItsLimit() throws Exception {
        buffer.expectReply(true);
        for (String topic : new String[] {"a", "b", "c", "dropped"}) {
            buffer.add(topic, LARGE);
        }
        buffer.add("small", new byte[1]);

        for (String topic : new String[] {"a", "b", "c", "small"}) {
            assertThat(buffer.take().topic()).isEqualTo(topic);
        }
        assertThat(dropped).containsExactly("dropped");
    }

    @Test
    void whenFullItHoldsPahoBackEvenForAStuckHandler() throws Exception {
        buffer = new ReceiveBuffer(1 << 20, 0, () -> false, dropped::add);
        for (String topic : new String[] {"a", "b", "c"}) {
            buffer.add(topic, LARGE);
        }

        FutureTask<Boolean> fourth = addAndSeeItWait("d");
        buffer.take();
        fourth.get();

        assertThat(dropped).isEmpty();
    }

    private FutureTask<Boolean> addAndSeeItWait(String topic) {
        FutureTask<Boolean> adding = new FutureTask<>(() -> {
            buffer.add(topic, LARGE);
            return true;
        });
        Thread paho = Threads.start("paho", adding);
        await().until(() -> paho.getState() == Thread.State.TIMED_WAITING);
        return adding;
    }
}
