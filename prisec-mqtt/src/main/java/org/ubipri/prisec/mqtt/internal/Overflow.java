package org.ubipri.prisec.mqtt.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Holds messages between a client's only connection and that client. A key's reply comes behind them on the same thread,
 * so that thread is held back by a handler that is slow, by one that is stuck only once this is full, and never while an
 * answer is due. A message is dropped only if it fits nowhere and that answer lies behind it. Thread-safe.
 */
final class Overflow {
    private static final long MOST_BYTES = 64 << 20;
    private static final long STUCK_MILLIS = 500;
    private static final long GLANCE_MILLIS = 50;
    private static final int COMFORTABLE_BYTES = 1 << 18;
    private static final int BYTES_PER_ENTRY = 128;

    private final long mostBytes;
    private final long stuckNanos;
    private final BooleanSupplier answerDue;
    private final Consumer<String> dropped;
    private final Deque<Waiting> line = new ArrayDeque<>();
    private long bytes;
    private long taken;
    private long movedAt = System.nanoTime();
    private boolean replyDue;
    private boolean closed;

    record Waiting(String topic, byte[] envelope) {
        int size() {
            return BYTES_PER_ENTRY + 2 * topic.length() + envelope.length;
        }
    }

    @FunctionalInterface
    interface Sink {
        void accept(String topic, byte[] envelope) throws InterruptedException;
    }

    Overflow(BooleanSupplier answerDue, Consumer<String> dropped) {
        this(MOST_BYTES, MILLISECONDS.toNanos(STUCK_MILLIS), answerDue, dropped);
    }

    /** A handler that takes no message for {@code stuckNanos} is stuck. {@code dropped} is given a message's topic. */
    Overflow(long mostBytes, long stuckNanos, BooleanSupplier answerDue, Consumer<String> dropped) {
        this.stuckNanos = stuckNanos;
        this.mostBytes = mostBytes;
        this.answerDue = answerDue;
        this.dropped = dropped;
    }

    /** Past the comfortable size, one comes in for each that goes out. */
    synchronized void add(String topic, byte[] envelope) throws InterruptedException {
        long before = taken;
        while (!closed && !replyDue && bytes > COMFORTABLE_BYTES && taken == before && patienceLeft() > 0) {
            NANOSECONDS.timedWait(this, patienceLeft());
        }
        Waiting message = new Waiting(topic, envelope);
        while (!closed && isFull(message) && !replyDue && !answerDue.getAsBoolean()) {
            wait(GLANCE_MILLIS);
        }
        if (isFull(message)) {
            dropped.accept(topic);
        } else if (!closed) {
            line.add(message);
            bytes += message.size();
            notifyAll();
        }
    }

    private boolean isFull(Waiting next) {
        return bytes > 0 && bytes + next.size() > mostBytes;
    }

    synchronized void expectReply(boolean due) {
        replyDue = due;
        notifyAll();
    }

    /** Returns once the thread is interrupted. */
    void feed(Sink sink) {
        try {
            while (true) {
                Waiting message = take();
                sink.accept(message.topic(), message.envelope());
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
        bytes = 0;
        notifyAll();
    }
}
