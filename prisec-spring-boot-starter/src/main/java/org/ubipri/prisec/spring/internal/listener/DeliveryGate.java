package org.ubipri.prisec.spring.internal.listener;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.spi.MessageValidity;

/**
 * Holds the client's one handler thread back while the listeners are stopped. Closing their subscriptions instead would
 * remove the filters from a persistent session.
 */
final class DeliveryGate {
    private final List<Runnable> awaitingIdle = new ArrayList<>();
    private @Nullable Thread delivering;
    private boolean open;
    private boolean ended;

    synchronized void open() {
        open = true;
        notifyAll();
    }

    synchronized boolean isOpen() {
        return open;
    }

    /** Runs {@code idle} once no listener is running, not counting one that is itself the caller. */
    @SuppressWarnings("ReferenceEquality") // threads are compared by identity
    synchronized void close(Runnable idle) {
        open = false;
        if (delivering == null || delivering == Thread.currentThread()) {
            idle.run();
        } else {
            awaitingIdle.add(idle);
        }
    }

    /** From now on messages stay unacknowledged, so that a persistent session gets them again. */
    synchronized void end() {
        open = false;
        ended = true;
        notifyAll();
    }

    /** Returns whether it had to wait. */
    synchronized boolean enter() {
        boolean waited = !open;
        awaitOpen();
        delivering = Thread.currentThread();
        return waited;
    }

    /** If the gate ends instead, this throws what leaves the caller's message unacknowledged. */
    synchronized void awaitOpen() {
        while (!open) {
            if (ended) {
                throw MessageValidity.unacknowledged(new PrisecException(Reason.CLOSED, Reason.CLOSED.explanation()));
            }
            try {
                wait();
            } catch (InterruptedException e) {
                // The client never interrupts its handlers, so an earlier listener has left the flag set.
            }
        }
    }

    synchronized void leave() {
        delivering = null;
        awaitingIdle.forEach(Runnable::run);
        awaitingIdle.clear();
    }
}
