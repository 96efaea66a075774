package org.ubipri.prisec.mqtt.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.logging.Logger;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.internal.Inbox;

/**
 * Holds messages between a borrowed Paho and the client. A key's reply comes behind them on the same thread, so that
 * thread is held back only by a handler that is slow, never by one that is stuck or while a reply is due. Thread-safe.
 */
final class Overflow {
    private static final Logger LOG = Logger.getLogger(PrisecClient.class.getName());
    private static final int COMFORTABLE_BYTES = 1 << 18;
    private static final int BYTES_PER_ENTRY = 128;

    private final long mostBytes;
    private final long stuckNanos;
    private final Deque<Waiting> line = new ArrayDeque<>();
    private long bytes;
    private long taken;
    private long movedAt = System.nanoTime();
    private boolean replyDue;
    private boolean dropping;
    private boolean closed;

    record Waiting(String topic, byte[] envelope) {
        int size() {
            return BYTES_PER_ENTRY + 2 * topic.length() + envelope.length;
        }
    }

    /** A handler that takes no message for {@code stuckNanos} is stuck. */
    Overflow(long mostBytes, long stuckNanos) {
        this.stuckNanos = stuckNanos;
        this.mostBytes = mostBytes;
    }

    /** Past the comfortable size, one comes in for each that goes out. */
    synchronized void add(String topic, byte[] envelope) throws InterruptedException {
        long before = taken;
        while (!closed && !replyDue && bytes > COMFORTABLE_BYTES && taken == before && patienceLeft() > 0) {
            NANOSECONDS.timedWait(this, patienceLeft());
        }
        Waiting message = new Waiting(topic, envelope);
        boolean full = bytes + message.size() > mostBytes;
        if (full && !dropping) {
            LOG.warning("messages are being dropped, since " + (mostBytes >> 20) + " MiB already wait for a handler or"
                    + " a key; PrisecMqtt.connect would leave them with the broker");
        }
        dropping = full || (dropping && bytes > COMFORTABLE_BYTES);
        if (!full && !closed) {
            line.add(message);
            bytes += message.size();
            notifyAll();
        }
    }

    synchronized void expectReply(boolean due) {
        replyDue = due;
        notifyAll();
    }

    /** Returns once the thread is interrupted. */
    void feed(Inbox inbox) {
        try {
            while (true) {
                Waiting message = take();
                inbox.message(message.topic(), message.envelope(), () -> {});
            }
        } catch (InterruptedException e) {
            close();
        }
    }

    private long patienceLeft() {
        return movedAt + stuckNanos - System.nanoTime();
    }

    synchronized Waiting take() throws InterruptedException {
        while (line.isEmpty()) {
            wait();
        }
        Waiting message = line.remove();
        bytes -= message.size();
        taken++;
        movedAt = System.nanoTime();
        notifyAll();
        return message;
    }

    private synchronized void close() {
        closed = true;
        line.clear();
        notifyAll();
    }
}
