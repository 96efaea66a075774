package org.ubipri.prisec.gateway.broker;

import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTStateManager;
import org.apache.activemq.artemis.core.remoting.impl.netty.NettyAcceptor;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.server.impl.ActiveMQServerImpl;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.access.internal.TopicFilter;
import org.ubipri.prisec.keys.internal.LinkService;
import org.ubipri.prisec.mqtt.internal.BrokerAddress;
import org.ubipri.prisec.mqtt.internal.Endpoint;

/**
 * The gateway's own MQTT 3.1.1 and 5 broker: Apache Artemis, under {@link BrokerRights}. The gateway is one of its
 * clients, so retained messages and order are the same for it as for any device.
 */
public final class EmbeddedBroker implements Broker {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedBroker.class);
    private static final Duration SWEEP = Duration.ofMinutes(1);
    private static final Duration GOODBYE = Duration.ofSeconds(3);

    /** Beside TLS, the gateway's own way in, since the certificate need not name any address that it can dial. */
    private static final InetSocketAddress INNER = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final ActiveMQServer server;
    private final MqttSockets sockets;
    private final int port;
    private final OutsideBroker own;
    private final BrokerRights rights;
    private final Refusals refusals;
    private final RetainedWrites retainedWrites;

    private EmbeddedBroker(
            ActiveMQServer server,
            MqttSockets sockets,
            int port,
            OutsideBroker own,
            BrokerRights rights,
            Refusals refusals,
            RetainedWrites retainedWrites) {
        this.server = server;
        this.sockets = sockets;
        this.port = port;
        this.own = own;
        this.rights = rights;
        this.refusals = refusals;
        this.retainedWrites = retainedWrites;
    }

    /**
     * Returns once devices can connect. Port 0 picks a free one.
     *
     * @param dataDir a directory for the broker alone, made if it is missing
     * @throws InvalidInputException if the address or the directory cannot be used
     */
    public static EmbeddedBroker start(Path dataDir, InetSocketAddress bind, LinkService service) {
        return start(dataDir, bind, service, SWEEP);
    }

    /** {@code sweep} is how long what Artemis keeps for a topic stays after its last use. */
    static EmbeddedBroker start(Path dataDir, InetSocketAddress bind, LinkService service, Duration sweep) {
        EmbeddedBroker broker = startWithoutDevices(dataDir, bind, null, service, sweep);
        broker.admitDevices();
        return broker;
    }

    /**
     * As {@link #start}, but it hangs up on devices until {@link #admitDevices}, so that taps can miss nothing. With
     * {@code tls}, devices must speak it.
     */
    public static EmbeddedBroker startWithoutDevices(
            Path dataDir, InetSocketAddress bind, @Nullable SSLContext tls, LinkService service) {
        return startWithoutDevices(dataDir, bind, tls, service, SWEEP);
    }

    private static EmbeddedBroker startWithoutDevices(
            Path dataDir, InetSocketAddress bind, @Nullable SSLContext tls, LinkService service, Duration sweep) {
        if (bind.isUnresolved()) {
            throw new InvalidInputException("cannot serve MQTT on " + bind.getHostString() + ": the host is unknown");
        }
        checkDirectory(dataDir);
        ArtemisSettings.letNettyFreeBuffers();
        ArtemisSettings.quietenLogs();
        Guards guards = Guards.of(service.limits());
        LargeDeliveries deliveries = new LargeDeliveries();
        BrokerRights rights = new BrokerRights(service, deliveries);
        ActiveMQServer server = new ActiveMQServerImpl(
                ArtemisSettings.of(dataDir, tls, guards.packetBytes(), sweep.toMillis()), rights);
        RetainedWrites retainedWrites = new RetainedWrites(server);
        server.registerBrokerPlugin(new ArtemisHooks(server, rights, guards, deliveries, retainedWrites));
        server.registerBrokerPlugin(new RoutingDrain());
        MqttSockets sockets = new MqttSockets(guards);
        server.getServiceRegistry().addOutgoingInterceptor(rights);
        try {
            activate(server, dataDir);
            service.watch(loggingOut(new WeakReference<>(server)));
            NettyAcceptor acceptor = acceptorOf(server);
            int port = sockets.listen(bind, tls != null, acceptor);
            InetSocketAddress inner = tls == null ? bind : INNER;
            int innerPort = tls == null ? port : sockets.listen(inner, false, acceptor);
            BrokerAddress own = new BrokerAddress(Hosts.reaching(inner), innerPort, false);
            return new EmbeddedBroker(
                    server,
                    sockets,
                    port,
                    OutsideBroker.connect(own, rights.gatewayLogin()),
                    rights,
                    guards.refusals(),
                    retainedWrites);
        } catch (RuntimeException e) {
            stop(server, sockets);
            throw e;
        }
    }

    private static void checkDirectory(Path dataDir) {
        try {
            Files.createDirectories(dataDir);
        } catch (IOException e) {
            throw new InvalidInputException(
                    "cannot make the broker's directory " + dataDir + "; choose a place that can be written to");
        }
    }

    private static void activate(ActiveMQServer server, Path dataDir) {
        String advice = "the MQTT broker cannot start in " + dataDir
                + "; check that it can be written to and that no other gateway uses it";
        try {
            server.start();
        } catch (Exception e) {
            throw new IllegalStateException(advice, e);
        }
        if (!server.isActive()) {
            throw new InvalidInputException(advice);
        }
    }

    private static NettyAcceptor acceptorOf(ActiveMQServer server) {
        NettyAcceptor acceptor = (NettyAcceptor) server.getRemotingService().getAcceptor(ArtemisSettings.ACCEPTOR);
        try {
            acceptor.start();
            return acceptor;
        } catch (Exception e) {
            throw new IllegalStateException("the MQTT broker cannot take connections", e);
        }
    }

    /** The service outlives a broker that is restarted, and must not keep each old one in memory. */
    private static LinkService.Watcher loggingOut(WeakReference<ActiveMQServer> server) {
        return new LinkService.Watcher() {
            @Override
            public void loggedOut(String device) {
                logOut(server.get(), device);
            }
        };
    }

    /** Ends a device's connections, and empties its sessions, which would otherwise collect messages for ever. */
    private static void logOut(@Nullable ActiveMQServer server, String device) {
        if (server == null || !server.isActive()) {
            return;
        }
        for (RemotingConnection connection : server.getRemotingService().getConnections()) {
            Gate gate = Gate.of(connection);
            if (gate != null && gate.user().equals(device)) {
                gate.logOut();
            }
        }
        List<Queue> queues = SessionExpiry.queuesStartingWith(ArtemisNames.queuesOf(device), server);
        server.getThreadPool().execute(() -> queues.forEach(SessionExpiry::delete));
    }

    private static void stop(ActiveMQServer server, MqttSockets sockets) {
        sockets.stopListening();
        try {
            if (server.isActive()) {
                endSessions(server);
                RoutingDrain.of(server).close(GOODBYE);
            }
            server.stop();
        } catch (Exception e) {
            LOG.warn("The MQTT broker did not stop cleanly", e);
        }
        sockets.close();
    }

    /** Artemis would close its journal while sessions were still tidying up, and leave their queues behind. */
    private static void endSessions(ActiveMQServer server) throws Exception {
        server.getRemotingService().getAcceptor(ArtemisSettings.ACCEPTOR).stop();
        MQTTStateManager sessions = MQTTStateManager.getInstance(server);
        long deadline = System.nanoTime() + GOODBYE.toNanos();
        while (!sessions.getConnectedClients().isEmpty() && deadline - System.nanoTime() > 0) {
            Thread.sleep(5);
        }
    }

    public void admitDevices() {
        rights.admitDevices();
    }

    /** From now on, a session ends when its client has been away this long. */
    @SuppressWarnings("FutureReturnValueIgnored") // It ends with the server.
    public void expireSessionsAfter(Duration absence) {
        long period = Math.min(absence.toMillis(), SWEEP.toMillis());
        server.getScheduledPool()
                .scheduleWithFixedDelay(new SessionExpiry(server, absence), period, period, TimeUnit.MILLISECONDS);
    }

    public void bindTo(MeterRegistry registry) {
        refusals.bindTo(registry);
    }

    public int port() {
        return port;
    }

    List<Queue> queuesOf(String device) {
        return SessionExpiry.queuesStartingWith(ArtemisNames.queuesOf(device), server);
    }

    /** The addresses that Artemis has made. */
    List<String> addresses() {
        return server.getPostOffice().getAddresses().stream()
                .map(Object::toString)
                .toList();
    }

    @Override
    public CompletableFuture<Void> publish(String topic, byte[] payload, boolean retained) {
        return own.publish(topic, payload, retained);
    }

    @Override
    public Tap tap(TopicFilter filter, Receiver receiver) {
        return own.tap(filter, receiver);
    }

    @Override
    public DurableTaps durableTaps() {
        return new DurableTaps(SessionDialer.ofEmbedded(this::endpoint));
    }

    @Override
    public byte[] retainedHead(String topic) {
        retainedWrites.awaitAll();
        return RetainedHeads.in(server, topic);
    }

    Endpoint endpoint() {
        return own.endpoint();
    }

    @Override
    public boolean isUp() {
        return server.isActive() && !server.getPagingManager().isDiskFull() && own.isUp();
    }

    boolean hasStopped() {
        return server.getState() == ActiveMQServer.SERVER_STATE.STOPPED;
    }

    @Override
    public void close() {
        own.close();
        stop(server, sockets);
    }
}
