package org.ubipri.prisec.spi.util;

import java.util.concurrent.ThreadFactory;

/** Threads that keep no program from ending. */
public final class DaemonThreads {
    private DaemonThreads() {}

    public static ThreadFactory named(String name) {
        return task -> {
            Thread daemon = new Thread(task, name);
            daemon.setDaemon(true);
            return daemon;
        };
    }
}
