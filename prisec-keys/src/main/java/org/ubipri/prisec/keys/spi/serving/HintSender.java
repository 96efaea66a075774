package org.ubipri.prisec.keys.spi.serving;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.spi.protocol.Hint;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.util.DaemonThreads;

/**
 * Passes hints to the broker. A lost one would leave a retired or revoked key in use for a lease, so all that still matter are sent
 * again at the start, and one that fails is repeated, ever less often, until the broker has it.
 */
final class HintSender implements LinkService.Watcher, AutoCloseable {
    private static final Logger LOG = Logger.getLogger(HintSender.class.getName());
    private static final long CHECK_MILLIS = 200;

    /** Far fewer than the connection's window, which replies need too. */
    private static final int REPEATS_IN_FLIGHT = 1000;

    private static final long LONGEST_PAUSE_MILLIS = 30_000;

    /** Past this many, the store is asked which still matter. */
    static final int MOST_UNDELIVERED = 50_000;

    private static final ByteBuffer RIGHTS_CHANGED = ByteBuffer.wrap(Hint.RIGHTS_CHANGED.encode());

    private record Addressed(String device, ByteBuffer frame) {}

    private record Retry(long dueAt, long pause) {
        Retry next(long now) {
            long longer = Math.min(Math.max(CHECK_MILLIS, 2 * pause), LONGEST_PAUSE_MILLIS);
            return new Retry(now + longer, longer);
        }
    }

    private static final Retry AT_ONCE = new Retry(Long.MIN_VALUE, 0);

    private final Downlink broker;
    private final LinkService service;
    private final LongSupplier clock;
    private final Map<Addressed, Retry> undelivered = new ConcurrentHashMap<>();
    private final AtomicBoolean repeatAll = new AtomicBoolean(true);
    private final Semaphore room = new Semaphore(REPEATS_IN_FLIGHT);
    private final ScheduledExecutorService repeater =
            Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("prisec-hints"));

    // For the repeater's thread alone.
    private Retry ofAll = AT_ONCE;
    private boolean wasDown;

    HintSender(Downlink broker, LinkService service, LongSupplier clock) {
        this.clock = clock;
        this.broker = broker;
        this.service = service;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // it runs until the executor is shut down
    void start() {
        service.watch(this);
        repeater.scheduleWithFixedDelay(this::repeatWhatIsDue, 0, CHECK_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Sent from the caller's thread, so it is on its way before the reply to the request that caused it. */
    @Override
    public void hint(String device, byte[] frame) {
        if (!repeater.isShutdown()) {
            send(new Addressed(device, ByteBuffer.wrap(frame)), AT_ONCE, () -> {});
        }
    }

    @Override
    public void hintFromReplica(String device, byte[] frame) {
        if (!broker.isShared()) {
            hint(device, frame);
        }
    }

    @Override
    public void close() {
        repeater.shutdown();
    }

    void repeatWhatIsDue() {
        if (!broker.isUp()) {
            wasDown = true;
            return;
        }
        boolean isBack = wasDown;
        wasDown = false;
        long now = clock.getAsLong();
        for (Map.Entry<Addressed, Retry> hint : new HashMap<>(undelivered).entrySet()) {
            if (isBack || now >= hint.getValue().dueAt()) {
                repeat(hint.getKey(), hint.getValue());
            }
        }
        if ((isBack || now >= ofAll.dueAt()) && repeatAll.getAndSet(false)) {
            ofAll = ofAll.next(now);
            try {
                service.repeatHints((device, frame) -> repeat(new Addressed(device, ByteBuffer.wrap(frame)), AT_ONCE));
            } catch (RuntimeException e) {
                LOG.log(Level.FINE, "Hints could not be repeated yet", e);
                repeatAll.set(true);
            }
        }
    }

    private void repeat(Addressed hint, Retry last) {
        undelivered.remove(hint);
        room.acquireUninterruptibly();
        send(hint, last, room::release);
    }

    private void send(Addressed hint, Retry last, Runnable done) {
        broker.send(LinkTopics.down(hint.device()), hint.frame().array(), delivered -> {
            if (!delivered) {
                retryLater(hint, last);
            }
            done.run();
        });
    }

    /** The store knows the hints about keys, but not those about rights, of which a device has only one. */
    private void retryLater(Addressed hint, Retry last) {
        if (undelivered.size() < MOST_UNDELIVERED || hint.frame().equals(RIGHTS_CHANGED)) {
            undelivered.put(hint, last.next(clock.getAsLong()));
        } else {
            repeatAll.set(true);
        }
    }
}
