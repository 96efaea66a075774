package org.ubipri.prisec.keys.internal.serving;

import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.ubipri.prisec.access.internal.LinkTopics;
import org.ubipri.prisec.internal.Daemons;
import org.ubipri.prisec.keys.internal.LinkService;

/**
 * Passes hints to the broker. A lost one would leave a spoiled key in use for a lease, so all that still matter are sent
 * again at the start, and after any has failed.
 */
final class HintSender implements LinkService.Watcher, AutoCloseable {
    private static final Logger LOG = Logger.getLogger(HintSender.class.getName());
    private static final long CHECK_MILLIS = 200;

    /** Far fewer than the connection's window, which replies need too. */
    private static final int REPEATS_IN_FLIGHT = 1000;

    private final Downlink broker;
    private final LinkService service;
    private final AtomicBoolean owing = new AtomicBoolean(true);
    private final ScheduledExecutorService repeater =
            Executors.newSingleThreadScheduledExecutor(Daemons.named("prisec-hints"));

    HintSender(Downlink broker, LinkService service) {
        this.broker = broker;
        this.service = service;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // it runs until the executor is shut down
    void start() {
        service.watch(this);
        repeater.scheduleWithFixedDelay(this::repeatIfOwing, 0, CHECK_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Sent from the caller's thread, so it is on its way before the reply to the request that caused it. */
    @Override
    public void hint(String device, byte[] frame) {
        if (!repeater.isShutdown()) {
            send(device, frame, () -> {});
        }
    }

    @Override
    public void hintedElsewhere(String device, byte[] frame) {
        if (!broker.isShared()) {
            hint(device, frame);
        }
    }

    @Override
    public void close() {
        repeater.shutdown();
    }

    private void repeatIfOwing() {
        if (!broker.isUp() || !owing.getAndSet(false)) {
            return;
        }
        Semaphore room = new Semaphore(REPEATS_IN_FLIGHT);
        try {
            service.repeatHints((device, frame) -> {
                room.acquireUninterruptibly();
                send(device, frame, room::release);
            });
        } catch (RuntimeException e) {
            LOG.log(Level.FINE, "Hints could not be repeated yet", e);
            owing.set(true);
        }
    }

    private void send(String device, byte[] frame, Runnable done) {
        broker.send(LinkTopics.down(device), frame, delivered -> {
            if (!delivered) {
                owing.set(true);
            }
            done.run();
        });
    }
}
