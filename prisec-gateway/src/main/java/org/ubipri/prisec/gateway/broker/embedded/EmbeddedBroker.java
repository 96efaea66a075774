package org.ubipri.prisec.gateway.broker.embedded;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.broker.BrokerContents;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisSettings;
import org.ubipri.prisec.gateway.broker.client.BrokerClient;
import org.ubipri.prisec.gateway.broker.client.PersistentSubscriptions;
import org.ubipri.prisec.gateway.broker.network.NetworkLimits;
import org.ubipri.prisec.gateway.broker.queues.Quotas;
import org.ubipri.prisec.gateway.peers.Hosts;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.store.Orphans;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.util.DaemonThreads;

/**
 * The gateway's own MQTT 3.1.1 and 5 broker: Apache Artemis, under {@code BrokerRights}. The gateway is one of its
 * clients, so retained messages and order are the same for it as for any device.
 *
 * <p>Artemis stops for good at the first write that fails, so once the disk works again a new one takes over its
 * journal, its port and the gateway's subscriptions.
 */
public final class EmbeddedBroker implements Broker, LinkService.Watcher {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedBroker.class);

    /** For the few journal files that a start makes. */
    private static final long ROOM_TO_START_BYTES = 16 << 20;

    /**
     * With TLS the gateway has a plain port of its own, since the certificate need not name an address that it can
     * reach.
     */
    private static final InetSocketAddress INNER = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final Path directory;
    private final InetSocketAddress address;
    private final Function<InetSocketAddress, Instance> starter;
    private final Set<MovableSubscription> subscriptions = ConcurrentHashMap.newKeySet();
    /** Devices that lost their credentials while Artemis was stopped. Their sessions are in its journal. */
    private final Set<String> missedLogouts = new HashSet<>();

    private final ScheduledExecutorService watchdog =
            Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("prisec-broker-watch"));
    private volatile Instance current;
    private volatile boolean stopped;
    private @Nullable Duration sessionAbsence;

    /** A started Artemis, the port for devices, and the gateway's own client of it. */
    private record Instance(ArtemisServer artemis, int port, BrokerClient client) {
        void close() {
            try {
                client.close();
            } finally {
                artemis.stop();
            }
        }
    }

    private EmbeddedBroker(Path directory, InetSocketAddress bind, Function<InetSocketAddress, Instance> starter) {
        this.directory = directory;
        this.starter = starter;
        this.current = starter.apply(bind);
        this.address = new InetSocketAddress(bind.getAddress(), current.port());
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
        ArtemisSettings.letNettyFreeBuffers();
        ArtemisSettings.quietenLogs();
        EmbeddedBroker broker = new EmbeddedBroker(
                dataDir, bind, address -> startInstance(dataDir, address, tls, service, quotas, meters));
        service.watch(broker);
        return broker;
    }

    private static Instance startInstance(
            Path dataDir,
            InetSocketAddress bind,
            @Nullable SSLContext tls,
            LinkService service,
            Quotas quotas,
            MeterRegistry meters) {
        makeDirectory(dataDir);
        NetworkLimits network = NetworkLimits.of(service.limits());
        network.refusals().bindTo(meters);
        ArtemisServer artemis = new ArtemisServer(
                ArtemisSettings.of(dataDir, tls, network.packetBytes()), service, network, quotas, meters);
        try {
            artemis.start();
            int port = artemis.listen(bind, tls != null);
            InetSocketAddress inner = tls == null ? bind : INNER;
            int innerPort = tls == null ? port : artemis.listen(inner, false);
            BrokerAddress own = new BrokerAddress(Hosts.connectableHost(inner), innerPort, false);
            return new Instance(artemis, port, BrokerClient.connect(own, artemis.rights.gatewayLogin()));
        } catch (RuntimeException e) {
            artemis.stop();
            throw e;
        }
    }

    private static void makeDirectory(Path dataDir) {
        try {
            Files.createDirectories(dataDir);
        } catch (IOException e) {
            throw new InvalidInputException(
                    "cannot make the broker's directory " + dataDir + "; choose a place that can be written to");
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Failures are logged.
    public void admitDevices() {
        artemis().rights.admitDevices();
        watchdog.scheduleWithFixedDelay(this::replaceIfStopped, 1, 1, SECONDS);
    }

    /** From now on, a session ends when its client has been away this long. */
    public synchronized void expireSessionsAfter(Duration absence) {
        sessionAbsence = absence;
        artemis().expireSessionsAfter(absence);
    }

    public int port() {
        return address.getPort();
    }

    @Override
    public CompletableFuture<Void> publish(String topic, byte[] payload, boolean retained) {
        return current.client().publish(topic, payload, retained);
    }

    @Override
    public synchronized Subscription subscribe(TopicFilter filter, Receiver receiver) {
        MovableSubscription subscription = new MovableSubscription(filter, receiver);
        subscriptions.add(subscription);
        return subscription;
    }

    @Override
    public DurableSubscriptions durableSubscriptions() {
        return PersistentSubscriptions.onEmbedded(() -> running().client().endpoint());
    }

    /** Throws while Artemis is stopped, because its replacement would reject the old login and count it as failed. */
    private Instance running() {
        if (stopped) {
            throw new PrisecException(Reason.UNREACHABLE, "the MQTT broker has stopped");
        }
        return current;
    }

    @Override
    public byte[] retainedHead(String topic) {
        return artemis().retained.head(topic);
    }

    @Override
    public Optional<BrokerContents> contents() {
        return Optional.of(running().artemis().contents);
    }

    @Override
    public Optional<Map<String, Long>> connectedDevices() {
        return Optional.of(stopped ? Map.of() : artemis().sessions.connectedDevices());
    }

    @Override
    public boolean isUp() {
        Instance instance = current;
        return instance.artemis().isWriting() && instance.client().isUp();
    }

    @Override
    public void loggedOut(String device) {
        synchronized (missedLogouts) {
            if (!artemis().logOut(device)) {
                missedLogouts.add(device);
            }
        }
    }

    @Override
    public void rotated(String device, byte[] oldPasswordHash) {
        artemis().disconnect(oldPasswordHash);
    }

    /** It waits for a restart to end, which may have begun before the deletion. */
    @Override
    public synchronized void deleted(Orphans orphans) {
        artemis().clear(orphans);
    }

    ArtemisServer artemis() {
        return current.artemis();
    }

    @Override
    public synchronized void close() {
        watchdog.shutdown();
        current.close();
    }

    private synchronized void replaceIfStopped() {
        if (watchdog.isShutdown() || !artemis().hasStopped()) {
            return;
        }
        try {
            if (!stopped) {
                stopped = true;
                LOG.error("The MQTT broker has stopped, and starts again once it can write to {}", directory);
                current.close();
            }
            if (canWrite()) {
                startReplacement();
                LOG.warn("The MQTT broker works again");
            }
        } catch (RuntimeException | Error e) {
            // Anything that is thrown on would end the watchdog's schedule.
            LOG.warn("The MQTT broker did not start again: {}", e.getMessage());
        }
    }

    private void startReplacement() {
        Instance next = starter.apply(address);
        try {
            if (sessionAbsence != null) {
                next.artemis().expireSessionsAfter(sessionAbsence);
            }
            subscriptions.forEach(subscription -> subscription.moveTo(next.client()));
        } catch (RuntimeException e) {
            next.close();
            throw e;
        }
        synchronized (missedLogouts) {
            current = next;
            missedLogouts.removeIf(next.artemis()::logOut);
        }
        stopped = false;
        next.artemis().rights.admitDevices();
    }

    private boolean canWrite() {
        try {
            Files.delete(Files.write(directory.resolve("probe"), new byte[1]));
            return Files.getFileStore(directory).getUsableSpace() >= ROOM_TO_START_BYTES;
        } catch (IOException stillFailing) {
            return false;
        }
    }

    private final class MovableSubscription implements Subscription {
        private final TopicFilter filter;
        private final Receiver receiver;
        private Subscription attached;

        MovableSubscription(TopicFilter filter, Receiver receiver) {
            this.filter = filter;
            this.receiver = receiver;
            this.attached = current.client().subscribe(filter, receiver);
        }

        synchronized void moveTo(Broker next) {
            if (subscriptions.contains(this)) {
                attached = next.subscribe(filter, receiver);
            }
        }

        @Override
        public synchronized void close() {
            subscriptions.remove(this);
            attached.close();
        }
    }
}
