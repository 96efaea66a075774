package org.ubipri.prisec.gateway.broker.embedded;

import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;
import org.apache.activemq.artemis.core.remoting.impl.netty.NettyAcceptor;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.broker.BrokerContents;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisSettings;
import org.ubipri.prisec.gateway.broker.client.BrokerClient;
import org.ubipri.prisec.gateway.broker.client.PersistentSubscriptions;
import org.ubipri.prisec.gateway.broker.network.MqttSockets;
import org.ubipri.prisec.gateway.broker.network.NetworkLimits;
import org.ubipri.prisec.gateway.broker.queues.Quotas;
import org.ubipri.prisec.gateway.peers.Hosts;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.store.Orphans;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * The gateway's own MQTT 3.1.1 and 5 broker: Apache Artemis, under {@code BrokerRights}. The gateway is one of its
 * clients, so retained messages and order are the same for it as for any device.
 */
public final class EmbeddedBroker implements Broker {
    private static final Duration SWEEP = Duration.ofMinutes(1);

    /**
     * With TLS the gateway has a plain port of its own, since the certificate need not name an address that it can
     * reach.
     */
    private static final InetSocketAddress INNER = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    final ArtemisServer artemis;
    private final MqttSockets sockets;
    private final int port;
    private final BrokerClient own;

    private EmbeddedBroker(ArtemisServer artemis, MqttSockets sockets, int port, BrokerClient own) {
        this.artemis = artemis;
        this.sockets = sockets;
        this.port = port;
        this.own = own;
    }

    /**
     * Disconnects devices until {@link #admitDevices}, so that the gateway can subscribe first and miss nothing.
     *
     * @param dataDir a directory for the broker alone, made if it is missing
     * @param bind port 0 picks a free one
     * @param tls if it is given, devices must speak it
     * @throws InvalidInputException if the address or the directory cannot be used
     */
    public static EmbeddedBroker startWithoutDevices(
            Path dataDir,
            InetSocketAddress bind,
            @Nullable SSLContext tls,
            LinkService service,
            Quotas quotas,
            MeterRegistry meters) {
        if (bind.isUnresolved()) {
            throw new InvalidInputException("cannot serve MQTT on " + bind.getHostString() + ": the host is unknown");
        }
        checkDirectory(dataDir);
        ArtemisSettings.letNettyFreeBuffers();
        ArtemisSettings.quietenLogs();
        NetworkLimits network = NetworkLimits.of(service.limits());
        network.refusals().bindTo(meters);
        ArtemisServer artemis = new ArtemisServer(
                ArtemisSettings.of(dataDir, tls, network.packetBytes()), service, network, quotas, meters);
        MqttSockets sockets = new MqttSockets(network);
        try {
            NettyAcceptor acceptor = artemis.start();
            service.watch(following(new WeakReference<>(artemis)));
            int port = sockets.listen(bind, tls != null, acceptor);
            InetSocketAddress inner = tls == null ? bind : INNER;
            int innerPort = tls == null ? port : sockets.listen(inner, false, acceptor);
            BrokerAddress own = new BrokerAddress(Hosts.reaching(inner), innerPort, false);
            return new EmbeddedBroker(artemis, sockets, port, BrokerClient.connect(own, artemis.rights.gatewayLogin()));
        } catch (RuntimeException e) {
            stop(artemis, sockets);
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

    /** The service outlives a broker that is restarted, and must not keep each old one in memory. */
    private static LinkService.Watcher following(WeakReference<ArtemisServer> artemis) {
        return new LinkService.Watcher() {
            @Override
            public void loggedOut(String device) {
                running().ifPresent(server -> server.sessions.logOut(device));
            }

            @Override
            public void deleted(Orphans orphans) {
                running().ifPresent(server -> server.clear(orphans));
            }

            private Optional<ArtemisServer> running() {
                return Optional.ofNullable(artemis.get()).filter(ArtemisServer::isActive);
            }
        };
    }

    private static void stop(ArtemisServer artemis, MqttSockets sockets) {
        sockets.stopListening();
        artemis.stop();
        sockets.close();
    }

    public void admitDevices() {
        artemis.rights.admitDevices();
    }

    /** From now on, a session ends when its client has been away this long. */
    public void expireSessionsAfter(Duration absence) {
        artemis.every(absence.compareTo(SWEEP) < 0 ? absence : SWEEP, () -> artemis.sessions.endAbsentFor(absence));
    }

    public int port() {
        return port;
    }

    @Override
    public Optional<BrokerContents> contents() {
        return Optional.of(artemis.contents);
    }

    @Override
    public CompletableFuture<Void> publish(String topic, byte[] payload, boolean retained) {
        return own.publish(topic, payload, retained);
    }

    @Override
    public Subscription subscribe(TopicFilter filter, Receiver receiver) {
        return own.subscribe(filter, receiver);
    }

    @Override
    public DurableSubscriptions durableSubscriptions() {
        return PersistentSubscriptions.onEmbedded(this::endpoint);
    }

    @Override
    public byte[] retainedHead(String topic) {
        return artemis.retained.head(topic);
    }

    Endpoint endpoint() {
        return own.endpoint();
    }

    @Override
    public boolean isUp() {
        return artemis.isWriting() && own.isUp();
    }

    boolean hasStopped() {
        return artemis.hasStopped();
    }

    @Override
    public void close() {
        own.close();
        stop(artemis, sockets);
    }
}
