package org.ubipri.prisec.coap.spi;

import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;

/** Drops datagrams while a node's thread is behind, where Californium would queue them without limit. */
final class Backpressure {
    static final int WAITING_DATAGRAMS = 2048;

    private static final int BYTES_PER_PLACE = 2048;

    private final Semaphore room = new Semaphore(WAITING_DATAGRAMS);
    private final Executor thread;

    Backpressure(Executor thread) {
        this.thread = thread;
    }

    /** Runs {@code enqueue}, which hands a datagram of this size to the thread, if there is room for it. */
    void admit(int bytes, Runnable enqueue) {
        int places = 1 + bytes / BYTES_PER_PLACE;
        if (room.tryAcquire(places)) {
            try {
                enqueue.run();
            } finally {
                thread.execute(() -> room.release(places));
            }
        }
    }
}
