package org.ubipri.prisec.gateway.broker.embedded;

import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTStateManager;
import org.apache.activemq.artemis.core.remoting.impl.netty.NettyAcceptor;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.gateway.broker.BrokerContents;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisSettings;
import org.ubipri.prisec.gateway.broker.artemis.QueueWriter;
import org.ubipri.prisec.gateway.broker.artemis.StrictServer;
import org.ubipri.prisec.gateway.broker.network.MqttSockets;
import org.ubipri.prisec.gateway.broker.network.NetworkLimits;
import org.ubipri.prisec.gateway.broker.queues.BrokerRights;
import org.ubipri.prisec.gateway.broker.queues.BrokerSessions;
import org.ubipri.prisec.gateway.broker.queues.Fanout;
import org.ubipri.prisec.gateway.broker.queues.QueueQuota;
import org.ubipri.prisec.gateway.broker.queues.QuotaAlarms;
import org.ubipri.prisec.gateway.broker.queues.Quotas;
import org.ubipri.prisec.gateway.broker.queues.SubscriptionQueues;
import org.ubipri.prisec.gateway.broker.retained.RetainedMigration;
import org.ubipri.prisec.gateway.broker.retained.RetainedQuota;
import org.ubipri.prisec.gateway.broker.retained.RetainedStore;
import org.ubipri.prisec.gateway.broker.retained.RetainedTopics;
import org.ubipri.prisec.keys.spi.link.HeapPlan;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.store.Orphans;

/**
 * One run of Artemis with PRISEC's parts plugged in. Artemis speaks the protocol and keeps sessions and their queues.
 * Rights, routing, quotas and retained values are PRISEC's.
 */
final class ArtemisServer {
    private static final Logger LOG = LoggerFactory.getLogger(ArtemisServer.class);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration SWEEP = Duration.ofMinutes(1);

    final BrokerRights rights;
    final ActiveMQServer server;
    final RetainedTopics retained;
    final BrokerContents contents;

    private final Path directory;
    private final LinkService service;
    final BrokerSessions sessions;
    private final RetainedStore store;
    private final Router router;
    private final MqttSockets sockets;

    ArtemisServer(
            Configuration settings, LinkService service, NetworkLimits network, Quotas quotas, MeterRegistry meters) {
        this.directory = settings.getBrokerInstance().toPath();
        this.service = service;
        this.rights = new BrokerRights(service);
        ActiveMQServer artemis = new StrictServer(settings, rights);
        this.server = artemis;
        this.store = new RetainedStore(
                directory.resolve("retained"),
                failure -> artemis.getIoCriticalErrorListener()
                        .onIOException(failure, "the retained values cannot be written", null));
        QuotaAlarms alarms =
                new QuotaAlarms(service, meters, task -> artemis.getThreadPool().execute(task));
        SubscriptionQueues queues = new SubscriptionQueues();
        QueueQuota queueQuota = new QueueQuota(quotas, queues, alarms);
        this.sessions = new BrokerSessions(server, queues, rights);
        Fanout fanout = new Fanout(server, queues, sessions, queueQuota, new QueueWriter(server));
        RetainedQuota retainedQuota =
                new RetainedQuota(quotas, HeapPlan.OF_THIS_PROCESS.retainedIndexBytes(), store, alarms);
        this.retained = new RetainedTopics(store, retainedQuota, fanout, service);
        this.contents = new EmbeddedContents(store, retained, sessions);
        this.router = new Router(server, rights, fanout, retained);
        Deliveries deliveries = new Deliveries(server, rights, sessions, retained, queueQuota);
        server.registerBrokerPlugins(
                List.of(new ArtemisHooks(server, network), queues, sessions, queueQuota, router, deliveries));
        server.getServiceRegistry().addOutgoingInterceptor(deliveries);
        this.sockets = new MqttSockets(network);
    }

    /** It opens no port; {@link #listen} does. */
    void start() {
        String advice = "the MQTT broker cannot start in " + directory
                + "; check that it can be written to and that no other gateway uses it";
        try {
            server.start();
            if (!server.isActive()) {
                throw new InvalidInputException(advice);
            }
            store.open();
            router.open();
            RetainedMigration.run(server, store, retained);
            clear(service.orphansOf(store.writers()));
            every(SWEEP, this::dropExpired);
            acceptor().start();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(advice, e);
        }
    }

    /** Returns the port. */
    int listen(InetSocketAddress bind, boolean tls) {
        return sockets.listen(bind, tls, acceptor());
    }

    private NettyAcceptor acceptor() {
        return (NettyAcceptor) server.getRemotingService().getAcceptor(ArtemisSettings.ACCEPTOR);
    }

    void expireSessionsAfter(Duration absence) {
        every(absence.compareTo(SWEEP) < 0 ? absence : SWEEP, () -> sessions.endAbsentFor(absence));
    }

    /** Ends a device's connections and sessions. Returns false if it cannot, because Artemis has stopped. */
    boolean logOut(String device) {
        boolean active = server.isActive();
        if (active) {
            sessions.logOut(device);
        }
        return active;
    }

    void disconnect(byte[] passwordHash) {
        if (server.isActive()) {
            sessions.disconnect(passwordHash);
        }
    }

    /** What it cannot clear now, the next start does. */
    void clear(Orphans orphans) {
        if (!server.isActive()) {
            return;
        }
        try {
            contents.clear(store.all().filter(value -> orphans.include(value.topic(), value.writer())));
        } catch (PrisecException e) {
            LOG.warn("The retained values of a deleted device or channel could not be cleared yet", e);
        }
    }

    private void dropExpired() {
        try {
            retained.dropExpired();
        } catch (IOException e) {
            LOG.warn("Expired retained values could not be dropped: {}", e.toString());
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It ends with the server.
    private void every(Duration period, Runnable task) {
        server.getScheduledPool()
                .scheduleWithFixedDelay(task, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
    }

    boolean isWriting() {
        return server.isActive() && !server.getPagingManager().isDiskFull();
    }

    boolean hasStopped() {
        return server.getState() == ActiveMQServer.SERVER_STATE.STOPPED;
    }

    void stop() {
        sockets.stopListening();
        try (store) {
            if (server.isActive()) {
                endConnections();
                router.close(STOP_TIMEOUT);
            }
            server.stop();
        } catch (Exception e) {
            LOG.warn("The MQTT broker did not stop cleanly", e);
        }
        sockets.close();
    }

    /** Artemis would close its journal while sessions were still tidying up, and leave their queues behind. */
    private void endConnections() throws Exception {
        acceptor().stop();
        MQTTStateManager connected = MQTTStateManager.getInstance(server);
        long deadline = System.nanoTime() + STOP_TIMEOUT.toNanos();
        while (!(connected.getConnectedClients().isEmpty()
                        && server.getSessions().isEmpty())
                && deadline - System.nanoTime() > 0) {
            Thread.sleep(5);
        }
    }
}
