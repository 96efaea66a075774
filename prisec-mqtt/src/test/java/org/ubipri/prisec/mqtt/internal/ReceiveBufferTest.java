package org.ubipri.prisec.mqtt.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.mqtt.spi.connection.Threads;

class ReceiveBufferTest {
    private static final byte[] LARGE = new byte[300_000];
    private static final byte[] SMALL = new byte[1];
    private static final long HOUR = Duration.ofHours(1).toNanos();

    private final List<String> dropped = new CopyOnWriteArrayList<>();
    private ReceiveBuffer buffer = new ReceiveBuffer(1 << 20, HOUR, HOUR, () -> false, dropped::add);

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
        buffer = new ReceiveBuffer(1 << 20, 0, HOUR, () -> false, dropped::add);
        for (String topic : new String[] {"a", "b", "c"}) {
            buffer.add(topic, LARGE);
        }

        FutureTask<Boolean> fourth = addAndSeeItWait("d");
        buffer.take();
        fourth.get();

        assertThat(dropped).isEmpty();
    }

    @Test
    void aStreamIsGatheredUntilItFillsTheSoftLimit() throws Exception {
        pass(ReceiveBuffer.RUN);
        FutureTask<String> first = takeAndSeeIt(Thread.State.TIMED_WAITING);

        buffer.add("a", SMALL);
        assertThatThrownBy(() -> first.get(100, MILLISECONDS)).isInstanceOf(TimeoutException.class);
        buffer.add("b", LARGE);

        assertThat(first.get()).isEqualTo("a");
        assertThat(buffer.take().topic()).isEqualTo("b");
    }

    @Test
    void aGatheringEndsByItselfWhetherOrNotAMessageCame() throws Exception {
        buffer = new ReceiveBuffer(1 << 20, HOUR, MILLISECONDS.toNanos(300), () -> false, dropped::add);
        pass(ReceiveBuffer.RUN);
        FutureTask<String> gathered = takeAndSeeIt(Thread.State.TIMED_WAITING, Thread.State.WAITING);
        buffer.add("a", SMALL);
        assertThat(gathered.get()).isEqualTo("a");

        assertNextMessagePassesAtOnce();
    }

    @Test
    void aShortRunIsNotGathered() throws Exception {
        pass(ReceiveBuffer.RUN - 1);

        assertNextMessagePassesAtOnce();
    }

    @Test
    void aClientThatPublishesGathersNothing() throws Exception {
        pass(ReceiveBuffer.RUN);
        FutureTask<String> gathered = takeAndSeeIt(Thread.State.TIMED_WAITING);
        buffer.add("a", SMALL);
        buffer.onPublication();
        assertThat(gathered.get()).isEqualTo("a");

        for (int answers = 0; answers < 2 * ReceiveBuffer.RUN; answers++) {
            buffer.onPublication();
            pass(1);
        }
        assertNextMessagePassesAtOnce();
    }

    private void pass(int messages) throws InterruptedException {
        for (int i = 0; i < messages; i++) {
            buffer.add("earlier", SMALL);
            buffer.take();
        }
    }

    /** Only a gathering has a time limit. */
    private void assertNextMessagePassesAtOnce() throws Exception {
        FutureTask<String> next = takeAndSeeIt(Thread.State.WAITING);
        buffer.add("next", SMALL);
        assertThat(next.get()).isEqualTo("next");
    }

    private FutureTask<String> takeAndSeeIt(Thread.State... states) {
        FutureTask<String> taking = new FutureTask<>(() -> buffer.take().topic());
        Thread feeder = Threads.start("feeder", taking);
        await().until(() -> List.of(states).contains(feeder.getState()));
        return taking;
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
