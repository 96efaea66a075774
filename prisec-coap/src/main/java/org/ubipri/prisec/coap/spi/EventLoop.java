package org.ubipri.prisec.coap.spi;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * One thread that waits for sockets, tasks and timers together, so that a datagram is read, handled and answered without
 * waking another. Its turns are tasks of the executor that it extends, which runs the timers in between. It ends when the
 * selector is closed.
 */
final class EventLoop extends ScheduledThreadPoolExecutor {
    private static final Logger LOG = Logger.getLogger(EventLoop.class.getName());

    /** Then the sockets are read again, before their buffers fill. */
    private static final int TASKS_PER_TURN = 512;

    private final Selector selector;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean mayWait = new AtomicBoolean();
    private volatile Consumer<SelectionKey> reader = key -> {};

    private EventLoop(Selector selector, ThreadFactory threads) {
        super(1, threads, new DiscardPolicy());
        this.selector = selector;
    }

    static EventLoop start(ThreadFactory threads) {
        try {
            EventLoop loop = new EventLoop(Selector.open(), threads);
            loop.nextTurn();
            return loop;
        } catch (IOException e) {
            throw new IllegalStateException("CoAP cannot open a selector", e);
        }
    }

    /** Register with it only on the loop's thread. */
    Selector selector() {
        return selector;
    }

    /** It is called on the loop's thread, and must not throw. */
    void readWith(Consumer<SelectionKey> ready) {
        reader = ready;
    }

    @Override
    public void execute(Runnable task) {
        if (selector.isOpen()) {
            tasks.add(task);
            wake();
        }
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
        return waking(super.schedule(task, delay, unit));
    }

    @Override
    public <V> ScheduledFuture<V> schedule(Callable<V> task, long delay, TimeUnit unit) {
        return waking(super.schedule(task, delay, unit));
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, long delay, long period, TimeUnit unit) {
        return waking(super.scheduleAtFixedRate(task, delay, period, unit));
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, long delay, long pause, TimeUnit unit) {
        return waking(super.scheduleWithFixedDelay(task, delay, pause, unit));
    }

    private <T> T waking(T timer) {
        wake();
        return timer;
    }

    private void wake() {
        if (mayWait.get() && mayWait.getAndSet(false)) {
            selector.wakeup();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A turn logs its own failures.
    private void nextTurn() {
        super.schedule(this::turn, 0, MILLISECONDS);
    }

    private void turn() {
        try {
            select();
            selector.selectedKeys().forEach(reader);
            selector.selectedKeys().clear();
            for (int done = 0; done < TASKS_PER_TURN && !tasks.isEmpty(); done++) {
                tasks.remove().run();
            }
        } catch (IOException | RuntimeException | Error e) {
            LOG.log(selector.isOpen() ? Level.WARNING : Level.FINE, "A CoAP task failed", e);
        } finally {
            if (selector.isOpen()) {
                nextTurn();
            }
        }
    }

    private void select() throws IOException {
        // Set first, so that whatever is added after the looks below ends the wait.
        mayWait.set(true);
        Delayed timer = (Delayed) getQueue().peek();
        long nanos = timer == null ? Long.MAX_VALUE : timer.getDelay(NANOSECONDS);
        if (nanos <= 0 || !tasks.isEmpty()) {
            mayWait.set(false);
            selector.selectNow();
        } else {
            selector.select(NANOSECONDS.toMillis(nanos) + 1);
            mayWait.set(false);
        }
    }
}
