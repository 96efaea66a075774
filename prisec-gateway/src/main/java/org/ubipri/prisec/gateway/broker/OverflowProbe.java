package org.ubipri.prisec.gateway.broker;

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.atomic.AtomicInteger;
import org.ubipri.prisec.mqtt.internal.Connection;
import org.ubipri.prisec.mqtt.internal.Line;

/**
 * What a broker has dropped from a full queue shows only in the packet id of the next message, which may be long in
 * coming. So when a burst has ended, this sends an empty message to its own connection. Thread-safe.
 */
final class OverflowProbe {
    /** Fewer do not fill a broker's queue. */
    private static final int BURST = 100;

    private final String topic;
    private final Line line;
    private final AtomicInteger arrivals = new AtomicInteger();

    OverflowProbe(String session, Line line) {
        this.topic = "prisec/_gateway/" + session;
        this.line = line;
    }

    void arrived() {
        if (arrivals.incrementAndGet() == BURST) {
            checkLater(BURST);
        }
    }

    private void checkLater(int seen) {
        delayedExecutor(1, SECONDS, Runnable::run).execute(() -> {
            if (arrivals.compareAndSet(seen, 0)) {
                send();
            } else {
                checkLater(arrivals.get());
            }
        });
    }

    private void send() {
        Connection connection = line.current();
        if (connection != null) {
            connection.subscribe(topic, agreed -> {
                if (agreed) {
                    connection.publish(topic, new byte[0], false, taken -> {});
                }
            });
        }
    }
}
