package org.ubipri.prisec.coap.spi;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.spi.util.DaemonThreads;

class EventLoopTest {
    private final EventLoop loop = EventLoop.start(DaemonThreads.named("loop"));

    @AfterEach
    void stop() throws IOException {
        loop.selector().close();
        loop.shutdownNow();
    }

    @Test
    void wakesForEveryTaskAndTimerOfAnotherThread() throws Exception {
        for (int i = 0; i < 2000; i++) {
            assertThat(CompletableFuture.supplyAsync(() -> "task", loop).get(1, MINUTES))
                    .isEqualTo("task");
            assertThat(loop.schedule(() -> "timer", 0, MILLISECONDS).get(1, MINUTES))
                    .isEqualTo("timer");
        }
    }

    @Test
    void aTimerRunsThoughTasksNeverCease() throws Exception {
        loop.execute(this::repeat);

        assertThat(loop.schedule(() -> "timer", 5, MILLISECONDS).get(1, MINUTES))
                .isEqualTo("timer");
    }

    @Test
    void goesOnAfterATaskFails() throws Exception {
        loop.execute(() -> {
            throw new IllegalStateException("a fault");
        });

        assertThat(CompletableFuture.supplyAsync(() -> "next", loop).get(1, MINUTES))
                .isEqualTo("next");
    }

    @Test
    void itsThreadEndsWithTheSelector() throws Exception {
        stop();

        assertThat(loop.awaitTermination(1, MINUTES)).isTrue();
    }

    private void repeat() {
        loop.execute(this::repeat);
    }
}
