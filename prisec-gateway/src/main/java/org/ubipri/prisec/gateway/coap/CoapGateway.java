package org.ubipri.prisec.gateway.coap;

import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.interceptors.MessageInterceptorAdapter;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.coap.spi.CoapNode;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.keys.spi.link.LinkService;

/** The running CoAP server. Thread-safe. Close it before the broker and the key service. */
public final class CoapGateway implements AutoCloseable {
    private static final Duration SWEEP = Duration.ofSeconds(1);
    private static final long CLOSE_SECONDS = 5;

    private final CoapNode node;
    private final Workers workers;
    private final BridgeMeters meters;
    private final BridgeContext bridge;
    private final Observers observers;
    private final AtomicBoolean closed = new AtomicBoolean();

    private CoapGateway(
            InetSocketAddress bind,
            LinkService link,
            RequestHandlers doors,
            Broker broker,
            Path queues,
            MeterRegistry registry,
            CoapLimits limits) {
        RecentRequests recent = new RecentRequests();
        node = CoapNode.server(bind, limits.ackTimeout(), recent);
        workers = new Workers(node);
        meters = new BridgeMeters(registry);
        Downloads downloads = new Downloads();
        bridge = new BridgeContext(
                node,
                link,
                doors,
                broker,
                broker.durableTaps(),
                new Queues(queues, link, meters, limits),
                workers,
                downloads,
                new KnownPeers(),
                meters,
                limits);
        Uploads uploads = new Uploads(bridge);
        observers = new Observers(bridge);
        node.endpoint().setMessageDeliverer(new Routes(bridge, recent, uploads, observers));
        node.endpoint().addInterceptor(new ParserErrorsWithoutText());
        node.every(SWEEP, () -> {
            recent.sweep();
            uploads.sweep();
            observers.sweep();
        });
    }

    /**
     * Throws {@link PrisecException}, with one line that names the cause, if the address cannot be bound.
     *
     * @param queues a directory for the observers' queues alone
     */
    public static CoapGateway start(
            InetSocketAddress bind,
            LinkService link,
            RequestHandlers doors,
            Broker broker,
            Path queues,
            MeterRegistry registry) {
        return start(bind, link, doors, broker, queues, registry, CoapLimits.standard());
    }

    static CoapGateway start(
            InetSocketAddress bind,
            LinkService link,
            RequestHandlers doors,
            Broker broker,
            Path queues,
            MeterRegistry registry,
            CoapLimits limits) {
        CoapGateway gateway = new CoapGateway(bind, link, doors, broker, queues, registry, limits);
        // Before the port opens, so that no publication gets ahead of the taps.
        gateway.resumeQueues();
        link.watch(gateway.observers);
        try {
            gateway.node.start();
        } catch (IOException e) {
            gateway.stopWork();
            throw new PrisecException(
                    Reason.UNREACHABLE,
                    "CoAP cannot listen on UDP port %d of %s (%s); free that port or choose another with --coap-port"
                            .formatted(bind.getPort(), bind.getHostString(), e.getMessage()),
                    e);
        }
        gateway.meters.countObservers(gateway.observers::count);
        return gateway;
    }

    public int port() {
        return node.endpoint().getAddress().getPort();
    }

    public boolean isUp() {
        return node.endpoint().isStarted();
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            CompletableFuture.runAsync(observers::close, node)
                    .completeOnTimeout(null, CLOSE_SECONDS, TimeUnit.SECONDS)
                    .join();
            node.close();
            stopWork();
            meters.close();
        }
    }

    private void stopWork() {
        // The workers may be closing taps, whose subscriptions would otherwise stay in their sessions.
        workers.close();
        bridge.taps().close();
        bridge.queues().close();
    }

    private void resumeQueues() {
        List<Feed> feeds = bridge.queues().load().stream()
                .map(found -> Feed.resume(bridge, found))
                .toList();
        node.execute(() -> feeds.forEach(observers::add));
        bridge.taps().connect();
    }

    /** Californium would answer a few malformed bytes with a sentence, sent to an address that may be forged. */
    private static final class ParserErrorsWithoutText extends MessageInterceptorAdapter {
        @Override
        public void sendResponse(Response response) {
            if (response.isInternal()) {
                response.setPayload(new byte[0]);
            }
        }
    }
}
