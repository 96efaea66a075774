package org.ubipri.prisec.mqtt.spi.connection;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.ubipri.prisec.spi.util.DaemonThreads;

/** Daemon threads that end with their work, so nothing outlives a client or keeps a program from ending. */
public final class Threads {
    /** For tasks that never block. */
    public static final ScheduledExecutorService TIMER = timer("prisec-mqtt-timer");

    private Threads() {}

    public static Thread start(String name, Runnable task) {
        Thread thread = daemon(name, task);
        thread.start();
        return thread;
    }

    public static Thread daemon(String name, Runnable task) {
        return DaemonThreads.named(name).newThread(task);
    }

    /** One thread, for as long as it has tasks. */
    public static ScheduledExecutorService timer(String name) {
        ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, task -> daemon(name, task));
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(5, SECONDS);
        timer.allowCoreThreadTimeOut(true);
        return timer;
    }
}
