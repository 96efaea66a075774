package org.ubipri.prisec.gateway.memory;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;

/**
 * A budget of bytes, granted in the order of asking. A claim for more than there is gets all of it, so each is granted in
 * the end. Thread-safe.
 */
public final class Allowance {
    private final long size;
    private final Set<Claim> waiting = new LinkedHashSet<>();
    private long taken;

    /** A place in the queue, and then the memory. Closing gives back either, and may be repeated. */
    public final class Claim implements AutoCloseable {
        private final Runnable whenGranted;
        private final CountDownLatch granted = new CountDownLatch(1);
        private long bytes;
        private boolean held;

        private Claim(long bytes, Runnable whenGranted) {
            this.bytes = bytes;
            this.whenGranted = whenGranted;
        }

        /** Whether it was granted in that time. */
        public boolean await(Duration timeout) throws InterruptedException {
            return granted.await(timeout.toMillis(), MILLISECONDS);
        }

        /** Gives back what a granted claim holds beyond {@code needed} bytes. */
        public void shrinkTo(long needed) {
            synchronized (Allowance.this) {
                if (held && needed < bytes) {
                    taken -= bytes - needed;
                    bytes = needed;
                }
            }
            grant();
        }

        @Override
        public void close() {
            synchronized (Allowance.this) {
                waiting.remove(this);
                taken -= held ? bytes : 0;
                held = false;
            }
            grant();
        }
    }

    public Allowance(long size) {
        this.size = size;
    }

    public long size() {
        return size;
    }

    public synchronized boolean hasWaiting() {
        return !waiting.isEmpty();
    }

    /** Never blocks. {@code whenGranted} runs on any thread, perhaps before this returns, and must not block either. */
    public Claim ask(long bytes, Runnable whenGranted) {
        Claim claim = new Claim(Math.min(bytes, size), whenGranted);
        synchronized (this) {
            waiting.add(claim);
        }
        grant();
        return claim;
    }

    /** Waits for as long as it takes. */
    public Claim take(long bytes) throws InterruptedException {
        Claim claim = ask(bytes, () -> {});
        try {
            claim.granted.await();
            return claim;
        } catch (InterruptedException e) {
            claim.close();
            throw e;
        }
    }

    private void grant() {
        List<Claim> granted = new ArrayList<>();
        synchronized (this) {
            for (Iterator<Claim> queue = waiting.iterator(); queue.hasNext(); ) {
                Claim next = queue.next();
                if (taken + next.bytes > size) {
                    break;
                }
                queue.remove();
                taken += next.bytes;
                next.held = true;
                granted.add(next);
            }
        }
        for (Claim claim : granted) {
            claim.granted.countDown();
            claim.whenGranted.run();
        }
    }
}
