package org.ubipri.prisec.mqtt.spi.connection;

import static java.util.concurrent.TimeUnit.SECONDS;

/** Notices when deliveries pause after a run that was long enough to have filled a broker's queue. Thread-safe. */
public final class BurstDetector {
    private static final int BURST = 100;

    private final Runnable paused;
    private long deliveries;

    /** {@code paused} must not block. */
    public BurstDetector(Runnable paused) {
        this.paused = paused;
    }

    /** For a session that is resumed. An earlier process may have had all but the end of a burst. */
    public synchronized void expectRest() {
        deliveries = Math.max(deliveries, BURST - PacketIdGaps.CONVINCING_RUN);
    }

    public synchronized void onDelivery() {
        if (++deliveries == BURST) {
            checkLater();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // it ends with the deliveries
    private void checkLater() {
        long before = deliveries;
        Threads.TIMER.schedule(() -> check(before), 1, SECONDS);
    }

    private void check(long before) {
        synchronized (this) {
            if (deliveries != before) {
                checkLater();
                return;
            }
            deliveries = 0;
        }
        paused.run();
    }
}
