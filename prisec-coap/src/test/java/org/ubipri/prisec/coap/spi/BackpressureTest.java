package org.ubipri.prisec.coap.spi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackpressureTest {
    @ParameterizedTest
    @CsvSource({"100, 2048", "8000, 512"})
    void dropsDatagramsUntilTheThreadHasCaughtUp(int bytes, int room) {
        Queue<Runnable> thread = new ArrayDeque<>();
        Backpressure backpressure = new Backpressure(thread::add);
        AtomicInteger admitted = new AtomicInteger();
        for (int i = 0; i < 3000; i++) {
            backpressure.admit(bytes, admitted::incrementAndGet);
        }
        assertThat(admitted).hasValue(room);

        thread.remove().run();
        backpressure.admit(bytes, admitted::incrementAndGet);

        assertThat(admitted).hasValue(room + 1);
    }
}
