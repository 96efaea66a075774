package org.ubipri.prisec.client.internal;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.ubipri.prisec.spi.transport.Receipt;

/** Bounds the messages that a client holds in one direction, by making their source wait. Thread-safe. */
public final class MessageBudget {
    public static final int MAX_MESSAGES = 4096;

    private static final long MAX_BYTES = 32 << 20;

    private int messages;
    private long bytes;
    private long heldBack;
    private boolean closed;

    /** Returns false once closed. */
    public synchronized boolean enter(int size) throws InterruptedException {
        boolean waited = false;
        while (!closed && messages > 0 && (messages >= MAX_MESSAGES || bytes + size > MAX_BYTES)) {
            NonBlockingThread.checkMayBlock();
            wait();
            waited = true;
        }
        if (!closed) {
            heldBack += waited ? 1 : 0;
            messages++;
            bytes += size;
        }
        return !closed;
    }

    /** How many messages have entered after waiting for room. */
    public synchronized long heldBack() {
        return heldBack;
    }

    public synchronized void leave(int size) {
        messages--;
        bytes -= size;
        notifyAll();
    }

    /** A message that has entered leaves when it is acknowledged or postponed, whichever is first. */
    public Receipt leaveWith(Receipt receipt, int size) {
        AtomicBoolean inside = new AtomicBoolean(true);
        return new Receipt() {
            @Override
            public void acknowledge() {
                leaveOnce();
                receipt.acknowledge();
            }

            @Override
            public void postpone() {
                leaveOnce();
                receipt.postpone();
            }

            @Override
            public void resume() {
                receipt.resume();
            }

            @Override
            public boolean isAcknowledged() {
                return receipt.isAcknowledged();
            }

            private void leaveOnce() {
                if (inside.getAndSet(false)) {
                    leave(size);
                }
            }
        };
    }

    public synchronized void close() {
        closed = true;
        notifyAll();
    }

    public synchronized void awaitEmpty(long millis) throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        while (messages > 0 && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
    }
}
