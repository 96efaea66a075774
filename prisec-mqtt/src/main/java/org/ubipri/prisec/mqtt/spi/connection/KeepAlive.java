package org.ubipri.prisec.mqtt.spi.connection;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.Future;

/** Pings a quiet broker, and gives up on a dead one. */
final class KeepAlive implements Runnable {
    private static final int CHECKS_PER_INTERVAL = 8;

    private final BrokerSocket socket;
    private final long period;
    private final Runnable ping;
    private final Runnable giveUp;
    private long lastPing = System.nanoTime();

    private KeepAlive(BrokerSocket socket, long period, Runnable ping, Runnable giveUp) {
        this.socket = socket;
        this.period = period;
        this.ping = ping;
        this.giveUp = giveUp;
    }

    /** It runs until the result is cancelled. */
    static Future<?> start(BrokerSocket socket, int intervalSeconds, Runnable ping, Runnable giveUp) {
        long period = SECONDS.toNanos(intervalSeconds) / CHECKS_PER_INTERVAL;
        return Threads.TIMER.scheduleWithFixedDelay(
                new KeepAlive(socket, period, ping, giveUp), period, period, NANOSECONDS);
    }

    @Override
    public void run() {
        long due = period * (CHECKS_PER_INTERVAL - 1);
        long now = System.nanoTime();
        if (socket.silenceNanos() > period * CHECKS_PER_INTERVAL * 3 / 2) {
            giveUp.run();
        } else if (now - lastPing >= due && Math.max(socket.idleNanos(), socket.silenceNanos()) >= due) {
            lastPing = now;
            ping.run();
        }
    }
}
