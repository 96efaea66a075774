package org.ubipri.prisec.internal;

import java.util.concurrent.ThreadFactory;

/** Threads that keep no program from ending. */
public final class Daemons {
    private Daemons() {}

    public static ThreadFactory named(String name) {
        return task -> {
            Thread daemon = new Thread(task, name);
            daemon.setDaemon(true);
            return daemon;
        };
    }
}
