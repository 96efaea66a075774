package org.ubipri.prisec.coap.spi;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.CoapEndpoint;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.InMemoryMessageExchangeStore;
import org.eclipse.californium.core.network.Outbox;
import org.eclipse.californium.core.network.deduplication.Deduplicator;
import org.eclipse.californium.core.network.serialization.UdpDataSerializer;
import org.eclipse.californium.core.network.stack.BaseCoapStack;
import org.eclipse.californium.core.network.stack.ExchangeCleanupLayer;
import org.eclipse.californium.core.network.stack.Layer;
import org.eclipse.californium.core.network.stack.ReliabilityLayer;
import org.eclipse.californium.elements.Connector;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.UDPConnector;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.elements.config.SystemConfig;
import org.eclipse.californium.elements.config.UdpConfig;
import org.ubipri.prisec.spi.util.DaemonThreads;

/**
 * A Californium endpoint and the one thread that runs it. State that is only touched on that thread needs no locks.
 *
 * <p>Californium parses, matches and retransmits. Its observe and block-wise layers are left out, because they treat a
 * notification as a state that a newer one may replace, tell nobody when a transfer ends, and bound memory only by peer.
 */
public final class CoapNode implements Executor, AutoCloseable {
    private static final Logger LOG = Logger.getLogger(CoapNode.class.getName());
    private static final ThreadFactory THREADS = DaemonThreads.named("prisec-coap");
    private static final int LARGEST_DATAGRAM_BYTES = 8192;
    private static final int RECEIVE_BUFFER_BYTES = 1 << 20;

    private final ScheduledThreadPoolExecutor thread;
    private final InMemoryMessageExchangeStore exchanges;
    private final CoapEndpoint endpoint;

    /** A node that only asks, so that the system may choose the address that its datagrams leave from. */
    public static CoapNode client(InetSocketAddress bind, Duration ackTimeout, Deduplicator deduplicator) {
        Configuration config = configuration(ackTimeout);
        ScheduledThreadPoolExecutor thread =
                new ScheduledThreadPoolExecutor(1, THREADS, new ThreadPoolExecutor.DiscardPolicy());
        return new CoapNode(
                config, thread, new SheddingConnector(bind, config, new Backpressure(thread)), deduplicator);
    }

    public static CoapNode server(InetSocketAddress bind, Duration ackTimeout, Deduplicator deduplicator) {
        Configuration config = configuration(ackTimeout);
        EventLoop loop = EventLoop.start(THREADS);
        return new CoapNode(
                config, loop, new ServerConnector(bind, config, new Backpressure(loop), loop), deduplicator);
    }

    /** Whether two requests are known to have come to different addresses of this machine. */
    public static boolean cameToDifferentAddresses(Request one, Request other) {
        String first = ArrivalContext.localAddressOf(one.getSourceContext());
        String second = ArrivalContext.localAddressOf(other.getSourceContext());
        return first != null && second != null && !first.equals(second);
    }

    @SuppressWarnings("deprecation") // The builder takes no other type of stack factory.
    private CoapNode(
            Configuration config, ScheduledThreadPoolExecutor thread, Connector connector, Deduplicator deduplicator) {
        this.thread = thread;
        thread.setRemoveOnCancelPolicy(true);
        exchanges = new InMemoryMessageExchangeStore(config);
        exchanges.setDeduplicator(deduplicator);
        exchanges.setMessageIdProvider(new MessageIds(exchanges));
        endpoint = new CoapEndpoint.Builder()
                .setConfiguration(config)
                .setConnector(connector)
                .setMessageExchangeStore(exchanges)
                .setDataSerializerAndParser(new UdpDataSerializer(), new MessageParser())
                .setCoapStackFactory((protocol, tag, settings, outbox, argument) -> new MessageStack(settings, outbox))
                .build();
        endpoint.setExecutors(thread, thread);
    }

    public CoapEndpoint endpoint() {
        return endpoint;
    }

    /** Binds the socket, or closes this node and throws. */
    public void start() throws IOException {
        try {
            endpoint.start();
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /** Runs a task on the node's thread, unless the node closes first. */
    @Override
    public void execute(Runnable task) {
        thread.execute(logged(task));
    }

    public Future<?> after(Duration delay, Runnable task) {
        return thread.schedule(logged(task), delay.toMillis(), MILLISECONDS);
    }

    /** Repeats a task until the node closes. */
    @SuppressWarnings("FutureReturnValueIgnored") // Failures are logged.
    public void every(Duration period, Runnable task) {
        thread.scheduleWithFixedDelay(logged(task), period.toMillis(), period.toMillis(), MILLISECONDS);
    }

    /** Sends a confirmable response in an exchange of its own, so that many can follow one request. */
    public void notify(EndpointContext peer, byte[] token, Response response) {
        Request observed = Request.newFetch();
        observed.setToken(token).setSourceContext(peer);
        Exchange exchange = new Exchange(observed, peer.getPeerAddress(), Exchange.Origin.REMOTE, thread);
        exchange.setEndpoint(endpoint);
        exchange.setRemoveHandler((ended, keyToken, keyMid) -> {
            if (keyMid != null) {
                exchanges.remove(keyMid, ended);
            }
        });
        response.setType(CoAP.Type.CON).setDestinationContext(peer);
        exchange.sendResponse(response);
    }

    @Override
    public void close() {
        endpoint.destroy();
        thread.shutdownNow();
    }

    private static Runnable logged(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException e) {
                LOG.log(Level.WARNING, "A CoAP task failed", e);
            }
        };
    }

    /** Never the standard configuration, which belongs to the application and writes a file. */
    private static Configuration configuration(Duration ackTimeout) {
        return new Configuration(SystemConfig.DEFINITIONS, CoapConfig.DEFINITIONS, UdpConfig.DEFINITIONS)
                .set(CoapConfig.ACK_TIMEOUT, ackTimeout.toMillis(), MILLISECONDS)
                .set(CoapConfig.MULTICAST_BASE_MID, 0)
                .set(UdpConfig.UDP_RECEIVER_THREAD_COUNT, 1)
                .set(UdpConfig.UDP_SENDER_THREAD_COUNT, 1)
                .set(UdpConfig.UDP_DATAGRAM_SIZE, LARGEST_DATAGRAM_BYTES)
                .set(UdpConfig.UDP_RECEIVE_BUFFER_SIZE, RECEIVE_BUFFER_BYTES)
                .set(UdpConfig.UDP_CONNECTOR_OUT_CAPACITY, 16 * Backpressure.WAITING_DATAGRAMS);
    }

    private static final class MessageStack extends BaseCoapStack {
        MessageStack(Configuration config, Outbox outbox) {
            super(outbox);
            setLayers(new Layer[] {new ExchangeCleanupLayer(config), new ReliabilityLayer(config)});
        }
    }

    private static final class SheddingConnector extends UDPConnector {
        private final Backpressure backpressure;

        SheddingConnector(InetSocketAddress bind, Configuration config, Backpressure backpressure) {
            super(bind, config);
            this.backpressure = backpressure;
        }

        @Override
        public void processDatagram(DatagramPacket datagram) {
            backpressure.admit(datagram.getLength(), () -> super.processDatagram(datagram));
        }
    }
}
