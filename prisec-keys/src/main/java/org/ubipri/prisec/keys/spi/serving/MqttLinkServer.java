package org.ubipri.prisec.keys.spi.serving;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Optional;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.ubipri.prisec.keys.spi.link.FairShares;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.link.LinkService.Answer;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.util.DaemonThreads;
import org.ubipri.prisec.spi.util.SteadyClock;

/** Serves the link over MQTT: answers each device's requests, and passes on hints. Devices repeat what is dropped. */
public final class MqttLinkServer implements AutoCloseable {
    /** The threads that check requests and seal replies. */
    public static final int AT_ONCE = 64;

    /** One flooding device leaves room for the others. */
    public static final int MOST_PER_TOPIC = 512;

    /** By then the device has asked again. Answering both would keep an overloaded service behind for ever. */
    private static final long STALE_NANOS = SECONDS.toNanos(5);

    private static final int MOST_WAITING = 16_384;
    private static final Logger LOG = Logger.getLogger(MqttLinkServer.class.getName());

    private final Downlink broker;
    private final LinkService service;
    private final HintSender hints;
    private final ThreadPoolExecutor pool;
    private final FairShares unanswered = new FairShares(MOST_WAITING, MOST_PER_TOPIC);
    private final AtomicBoolean failing = new AtomicBoolean();
    private volatile boolean closed;

    public MqttLinkServer(Downlink broker, LinkService service) {
        this.broker = broker;
        this.service = service;
        this.hints = new HintSender(broker, service, new SteadyClock());
        this.pool = new ThreadPoolExecutor(
                AT_ONCE,
                AT_ONCE,
                30,
                SECONDS,
                new LinkedBlockingQueue<>(MOST_WAITING),
                DaemonThreads.named("prisec-link"));
        pool.allowCoreThreadTimeOut(true);
    }

    /** Call it once requests flow, since a hint makes devices ask. */
    public void startHinting() {
        hints.start();
    }

    /** Never blocks. */
    public void receive(String topic, byte[] request) {
        if (request.length == 0 || request.length > RequestHeader.MAX_FRAME_BYTES) {
            return;
        }
        if (!unanswered.tryTake(topic, request.length)) {
            return;
        }
        try {
            long arrivedAt = System.nanoTime();
            pool.execute(() -> answer(topic, request, arrivedAt));
        } catch (RejectedExecutionException e) {
            unanswered.giveBack(topic, request.length);
        }
    }

    /** No thread waits for the store, or requests that are held up there would keep renewals from it. */
    private void answer(String topic, byte[] request, long arrivedAt) {
        BooleanSupplier wanted = () -> !pool.isShutdown() && System.nanoTime() - arrivedAt <= STALE_NANOS;
        Callback<Optional<Answer>> answered = outcome -> {
            unanswered.giveBack(topic, request.length);
            try {
                pool.execute(() -> reply(outcome));
            } catch (RejectedExecutionException e) {
                LOG.log(Level.FINE, "A reply is dropped, and will be asked for again", e);
            }
        };
        answered.failIfThrown(() -> service.answerOverMqtt(request, wanted, answered));
    }

    private void reply(Supplier<Optional<Answer>> outcome) {
        try {
            outcome.get().ifPresent(answer -> {
                failing.set(false);
                send(answer.device(), answer.reply());
            });
        } catch (RuntimeException e) {
            if (!failing.getAndSet(true)) {
                LOG.log(Level.SEVERE, "Requests over MQTT go unanswered until the key service recovers", e);
            }
        }
    }

    /** A lost reply is asked for again. */
    private void send(String device, byte[] frame) {
        if (!closed) {
            broker.send(LinkTopics.down(device), frame, delivered -> {});
        }
    }

    /** Lets the requests in hand finish, since interrupting a thread that is in the database can close its file. */
    @Override
    public void close() {
        pool.shutdown();
        pool.getQueue().clear();
        try {
            pool.awaitTermination(5, SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        hints.close();
        closed = true;
    }
}
