package org.ubipri.prisec.coap;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.deduplication.NoDeduplicator;
import org.eclipse.californium.core.network.interceptors.MessageInterceptorAdapter;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.coap.spi.CoapNode;
import org.ubipri.prisec.coap.spi.Resources;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.transport.Transport;
import org.ubipri.prisec.spi.transport.Transport.Outcome;
import org.ubipri.prisec.spi.transport.TransportListener;

/** Carries one client's bytes over one UDP socket. */
final class CoapTransport implements Transport {
    /** Half of CoAP's usual wait, so that a datagram is sent about four times within the default timeout. */
    private static final Duration ACK_TIMEOUT = Duration.ofSeconds(1);

    private static final long DEREGISTER_MILLIS = 500;

    private final CoapNode node;
    private final GatewayEndpoint gateway;
    private final AtomicReference<@Nullable Consumer<Outcome>> publishing = new AtomicReference<>();
    private volatile @Nullable Connection connection;
    private volatile boolean closed;
    private int uploads;

    private record Connection(
            TransportListener inbox, ReceivedNotifications notifications, Observations observations) {}

    CoapTransport(InetSocketAddress address, CoapOptions options) {
        boolean local = address.getAddress().isLoopbackAddress();
        InetSocketAddress bind = local ? new InetSocketAddress(address.getAddress(), 0) : new InetSocketAddress(0);
        // Repeated notifications are known by their Observe numbers, which come round far later than message ids.
        this.node = CoapNode.client(bind, ACK_TIMEOUT, new NoDeduplicator());
        this.gateway = new GatewayEndpoint(node, address, options);
    }

    @Override
    public void connect(TransportListener inbox) {
        ReceivedNotifications notifications = new ReceivedNotifications(gateway, inbox);
        Observations observations = new Observations(gateway, inbox, notifications);
        connection = new Connection(inbox, notifications, observations);
        node.endpoint().addNotificationListener((request, response) -> observations.received(response));
        node.endpoint().addInterceptor(new MessageInterceptorAdapter() {
            @Override
            public void receiveResponse(Response response) {
                if (observations.hasNoRoomFor(response)) {
                    response.cancel();
                }
            }
        });
        try {
            node.start();
        } catch (IOException e) {
            throw new PrisecException(
                    Reason.UNREACHABLE,
                    "No UDP socket could be opened (" + e.getMessage()
                            + "); check that this program may use the network",
                    e);
        }
        if (!answersPing()) {
            node.close();
            throw new PrisecException(
                    Reason.UNREACHABLE,
                    "Nothing answered on UDP port " + gateway.address().getPort() + " of "
                            + gateway.address().getHostString()
                            + "; check that the gateway runs and that this is its CoAP port");
        }
        notifications.start();
        node.every(Observations.REFRESH, observations::refresh);
    }

    @Override
    public void checkTopic(String topic) {
        Resources.segmentsOf(topic);
    }

    /** Hints travel as notifications, and only a subscriber has those. */
    @Override
    public boolean bringsHints() {
        return false;
    }

    @Override
    public int linkFrameBytes() {
        return RequestHeader.DATAGRAM_FRAME_BYTES;
    }

    /** Datagrams overtake each other, so only one at a time keeps the order. */
    @Override
    public int sendWindow() {
        return 1;
    }

    @Override
    public void request(byte[] frame) {
        TransportListener inbox = connected().inbox();
        Consumer<Response> answered = response -> {
            if (response.getCode() == ResponseCode.CHANGED) {
                inbox.linkFrame(response.getPayload());
            } else if (response.getCode() == ResponseCode.UNAUTHORIZED) {
                inbox.requestUnauthorized(frame);
            }
        };
        gateway.ask(gateway.linkRequest(Code.POST, Resources.LINK, frame), gateway.timeout(), answered, () -> {});
    }

    @Override
    public void listen(String filter, byte[] frame) {
        node.execute(() -> connected().observations().listen(filter, frame));
    }

    /** The gateway replies to a LISTEN only once messages flow. */
    @Override
    public void subscribe(String filter, Runnable active) {
        active.run();
    }

    @Override
    public void unsubscribe(String filter) {
        node.execute(() -> connected().observations().end(filter));
    }

    /** The envelope's first byte tells the gateway whether to retain it. */
    @Override
    public void publish(String topic, byte[] envelope, boolean retained, Consumer<Outcome> done) {
        publishing.set(done);
        if (closed) {
            finishPublishing(Outcome.LOST);
        } else {
            new Upload(gateway, topic, envelope, uploads++, this::finishPublishing).start();
        }
    }

    @Override
    public void close() {
        Connection ending = connection;
        closed = true;
        if (ending != null) {
            ending.notifications().close();
            if (node.endpoint().isStarted()) {
                deregister(ending.observations());
            }
        }
        node.close();
        finishPublishing(Outcome.LOST);
    }

    private Connection connected() {
        return requireNonNull(connection, "connect comes first");
    }

    private void finishPublishing(Outcome outcome) {
        Consumer<Outcome> done = publishing.getAndSet(null);
        if (done != null) {
            done.accept(outcome);
        }
    }

    /** A CoAP server answers a ping with a reset. */
    private boolean answersPing() {
        Request ping = gateway.ping();
        gateway.send(ping);
        try {
            ping.waitForResponse(gateway.timeout().toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return ping.isRejected();
    }

    /** Waits for the datagrams to leave, not for their answers. */
    private void deregister(Observations observations) {
        BlockingQueue<List<Request>> queued = new ArrayBlockingQueue<>(1);
        node.execute(() -> queued.add(observations.endAll()));
        try {
            List<Request> deregistrations = queued.poll(DEREGISTER_MILLIS, MILLISECONDS);
            if (deregistrations != null && !deregistrations.isEmpty()) {
                deregistrations.get(deregistrations.size() - 1).waitForSent(DEREGISTER_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
