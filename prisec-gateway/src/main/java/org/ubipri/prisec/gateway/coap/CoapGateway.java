package org.ubipri.prisec.gateway.coap;

import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.interceptors.MessageInterceptorAdapter;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.coap.internal.Node;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.keys.internal.LinkService;
import org.ubipri.prisec.keys.internal.LinkService.Listener;

/** The running CoAP server. Thread-safe. Close it before the broker and the key service. */
public final class CoapGateway implements AutoCloseable {
    private static final Duration SWEEP = Duration.ofSeconds(1);
    private static final long CLOSE_SECONDS = 5;
    private static final long TAPPING_SECONDS = 15;

    private final Node node;
    private final Workers workers;
    private final BridgeMeters meters;
    private final Observers observers;
    private final AtomicBoolean closed = new AtomicBoolean();

    private CoapGateway(
            InetSocketAddress bind,
            LinkService link,
            Doors doors,
            Broker broker,
            MeterRegistry registry,
            Limits limits) {
        RecentRequests recent = new RecentRequests();
        node = new Node(bind, limits.ackTimeout(), recent);
        workers = new Workers(node);
        meters = new BridgeMeters(registry);
        Downloads downloads = new Downloads();
        Bridge bridge = new Bridge(node, link, doors, broker, workers, downloads, new KnownPeers(), meters, limits);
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
     * @param earlier who listened before a restart; their messages are kept until they are back, for a short time
     */
    public static CoapGateway start(
            InetSocketAddress bind,
            LinkService link,
            Doors doors,
            Broker broker,
            List<Listener> earlier,
            MeterRegistry registry) {
        return start(bind, link, doors, broker, earlier, registry, Limits.standard());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The hold ends by itself, or with the node.
    static CoapGateway start(
            InetSocketAddress bind,
            LinkService link,
            Doors doors,
            Broker broker,
            List<Listener> earlier,
            MeterRegistry registry,
            Limits limits) {
        CoapGateway gateway = new CoapGateway(bind, link, doors, broker, registry, limits);
        link.watch(gateway.observers);
        // Before the port opens, so that no publication gets ahead of the taps.
        CompletableFuture.completedFuture(earlier)
                .thenComposeAsync(gateway.observers::await, gateway.node)
                .completeOnTimeout(null, TAPPING_SECONDS, TimeUnit.SECONDS)
                .join();
        gateway.node.after(limits.hold(), () -> gateway.observers.stopAwaiting(anyone -> true));
        try {
            gateway.node.start();
        } catch (IOException e) {
            gateway.workers.close();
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
            workers.close();
            meters.close();
        }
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
