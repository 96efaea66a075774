package org.ubipri.prisec.gateway.coap;

import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.interceptors.MessageInterceptorAdapter;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.coap.spi.CoapNode;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.coap.blockwise.Uploads;
import org.ubipri.prisec.gateway.coap.exchange.AuthenticatedPeers;
import org.ubipri.prisec.gateway.coap.exchange.BridgeContext;
import org.ubipri.prisec.gateway.coap.exchange.BridgeMeters;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;
import org.ubipri.prisec.gateway.coap.exchange.CoapWorkers;
import org.ubipri.prisec.gateway.coap.exchange.RequestDeduplicator;
import org.ubipri.prisec.gateway.coap.observe.Observers;
import org.ubipri.prisec.gateway.coap.queues.ObserverQueues;
import org.ubipri.prisec.keys.spi.link.LinkService;

/** The running CoAP server. Thread-safe. Close it before the broker and the key service. */
public final class CoapGateway implements AutoCloseable {
    private static final Duration SWEEP = Duration.ofSeconds(1);
    private static final long CLOSE_SECONDS = 5;

    private final CoapNode node;
    private final CoapWorkers workers;
    private final BridgeMeters meters;
    private final Broker.DurableSubscriptions subscriptions;
    private final ObserverQueues queues;
    private final Observers observers;
    private final AtomicBoolean closed = new AtomicBoolean();

    private CoapGateway(
            InetSocketAddress bind,
            LinkService link,
            RequestHandlers handlers,
            Broker broker,
            Path queueDirectory,
            MeterRegistry registry,
            CoapLimits limits) {
        RequestDeduplicator recent = new RequestDeduplicator();
        node = CoapNode.server(bind, limits.ackTimeout(), recent);
        workers = new CoapWorkers(node);
        meters = new BridgeMeters(registry);
        subscriptions = broker.durableSubscriptions();
        queues = new ObserverQueues(queueDirectory, link, meters, limits);
        BridgeContext bridge =
                new BridgeContext(node, link, broker, subscriptions, workers, new AuthenticatedPeers(), meters, limits);
        Uploads uploads = new Uploads(bridge);
        observers = new Observers(bridge, queues);
        OscoreRoute oscore = new OscoreRoute(bridge, handlers.oscore(), uploads);
        node.endpoint().setMessageDeliverer(new Routes(bridge, handlers, recent, uploads, observers, oscore));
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
     * @param queueDirectory a directory for the observers' queues alone
     */
    public static CoapGateway start(
            InetSocketAddress bind,
            LinkService link,
            RequestHandlers handlers,
            Broker broker,
            Path queueDirectory,
            MeterRegistry registry,
            CoapLimits limits) {
        CoapGateway gateway = new CoapGateway(bind, link, handlers, broker, queueDirectory, registry, limits);
        // Before the port opens, so that no publication gets ahead of the subscriptions.
        gateway.observers.resume();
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

    public Set<String> observingDevices() {
        return observers.devices();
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
        // The workers may be closing subscriptions, which would otherwise stay in their sessions.
        workers.close();
        subscriptions.close();
        queues.close();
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
