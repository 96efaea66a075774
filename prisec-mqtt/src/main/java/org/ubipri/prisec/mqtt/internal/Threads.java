package org.ubipri.prisec.mqtt.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.ubipri.prisec.internal.Daemons;

/** Daemon threads that end with their work, so nothing outlives a client or keeps a program from ending. */
final class Threads {
    /** For tasks that never block. */
    static final ScheduledExecutorService TIMER = timer("prisec-mqtt-timer");

    private Threads() {}

    static Thread start(String name, Runnable task) {
        Thread thread = daemon(name, task);
        thread.start();
        return thread;
    }

    static Thread daemon(String name, Runnable task) {
        return Daemons.named(name).newThread(task);
    }

    /** One thread, for as long as it has tasks. */
    static ScheduledExecutorService timer(String name) {
        ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, task -> daemon(name, task));
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(5, SECONDS);
        timer.allowCoreThreadTimeOut(true);
        return timer;
    }
}
