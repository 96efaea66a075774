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
 *
 * <p>Passing a message on wakes three threads, which costs more than opening it. So the messages of a fast stream are
 * gathered for a moment, and share those wake-ups.
 */
public final class ReceiveBuffer {
    private static final long MOST_BYTES = 64 << 20;
    private static final long STUCK_MILLIS = 500;
    private static final long GATHER_MILLIS = 1;
    private static final long POLL_MILLIS = 50;
    private static final int SOFT_LIMIT_BYTES = 1 << 18;
    private static final int BYTES_PER_ENTRY = 128;

    /** A run of this many messages is a stream if it is fast enough for each gathering to get {@link #LEAST_GATHERED}. */
    static final int RUN = 64;

    private static final int LEAST_GATHERED = 4;

    private final long mostBytes;
    private final long stuckNanos;
    private final long gatherNanos;
    private final BooleanSupplier answerDue;
    private final Consumer<String> dropped;
    private final Deque<Waiting> queue = new ArrayDeque<>();
    private long bytes;
    private long taken;
    private long movedAt = System.nanoTime();
    private int run;
    private long runStartedAt;
    private boolean streaming;
    private boolean gathering;
    private boolean replyDue;
    private boolean closed;

    record Waiting(String topic, byte[] envelope) {
        int size() {
            return BYTES_PER_ENTRY + 2 * topic.length() + envelope.length;
        }
    }

    @FunctionalInterface
    public interface Sink {
        void accept(String topic, byte[] envelope) throws InterruptedException;
    }

    public ReceiveBuffer(BooleanSupplier answerDue, Consumer<String> dropped) {
        this(MOST_BYTES, MILLISECONDS.toNanos(STUCK_MILLIS), MILLISECONDS.toNanos(GATHER_MILLIS), answerDue, dropped);
    }

    /** A handler that takes no message for {@code stuckNanos} is stuck. {@code dropped} is given a message's topic. */
    ReceiveBuffer(
            long mostBytes, long stuckNanos, long gatherNanos, BooleanSupplier answerDue, Consumer<String> dropped) {
        this.stuckNanos = stuckNanos;
        this.gatherNanos = gatherNanos;
        this.mostBytes = mostBytes;
        this.answerDue = answerDue;
        this.dropped = dropped;
    }

    /** Past the soft limit, one comes in for each that goes out. */
    public synchronized void add(String topic, byte[] envelope) throws InterruptedException {
        long before = taken;
        while (!closed && !replyDue && bytes > SOFT_LIMIT_BYTES && taken == before && nanosUntilStuck() > 0) {
            NANOSECONDS.timedWait(this, nanosUntilStuck());
        }
        Waiting message = new Waiting(topic, envelope);
        while (!closed && isFull(message) && !replyDue && !answerDue.getAsBoolean()) {
            wait(POLL_MILLIS);
        }
        if (isFull(message)) {
            dropped.accept(topic);
        } else if (!closed) {
            queue.add(message);
            bytes += message.size();
            countInRun();
            if (!gathering || bytes > SOFT_LIMIT_BYTES) {
                notifyAll();
            }
        }
    }

    private void countInRun() {
        if (++run == 1) {
            runStartedAt = System.nanoTime();
        } else if (run == RUN) {
            streaming = System.nanoTime() - runStartedAt < RUN / LEAST_GATHERED * gatherNanos;
            run = 0;
        }
    }

    /** A client that publishes may be asking or answering, and then each delay would hold up the next message too. */
    public synchronized void onPublication() {
        run = 0;
        streaming = false;
        if (gathering) {
            notifyAll();
        }
    }

    private boolean isFull(Waiting next) {
        return bytes > 0 && bytes + next.size() > mostBytes;
    }

    public synchronized void expectReply(boolean due) {
        replyDue = due;
        notifyAll();
    }

    /** Returns once the thread is interrupted. */
    public void feed(Sink sink) {
        try {
            while (true) {
                Waiting message = take();
                sink.accept(message.topic(), message.envelope());
            }
        } catch (InterruptedException e) {
            close();
        }
    }

    private long nanosUntilStuck() {
        return movedAt + stuckNanos - System.nanoTime();
    }

    synchronized Waiting take() throws InterruptedException {
        if (queue.isEmpty() && streaming) {
            gather();
        }
        while (queue.isEmpty()) {
            wait();
        }
        Waiting message = queue.remove();
        bytes -= message.size();
        taken++;
        movedAt = System.nanoTime();
        notifyAll();
        return message;
    }

    @SuppressWarnings("WaitNotInLoop") // waking early only gathers fewer
    private void gather() throws InterruptedException {
        gathering = true;
        NANOSECONDS.timedWait(this, gatherNanos);
        gathering = false;
        streaming &= !queue.isEmpty();
    }

    private synchronized void close() {
        closed = true;
        queue.clear();
        bytes = 0;
        notifyAll();
    }
}
