package org.ubipri.prisec.gateway.broker.queues;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.activemq.artemis.api.core.ActiveMQDisconnectedException;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTConnection;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTSessionState;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTStateManager;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTSubscriptionManager;
import org.apache.activemq.artemis.core.protocol.mqtt.SubscriptionItem;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerQueuePlugin;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.broker.StoredSession;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisNames;
import org.ubipri.prisec.gateway.broker.network.ClientConnection;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;

/** Lists and ends the embedded broker's MQTT sessions. Client ids are those that Artemis knows. Thread-safe. */
public final class BrokerSessions implements ActiveMQServerQueuePlugin {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerSessions.class);

    private final ActiveMQServer server;
    private final SubscriptionQueues queues;
    private final BrokerRights rights;
    private final long startedAt = System.currentTimeMillis();

    public BrokerSessions(ActiveMQServer server, SubscriptionQueues queues, BrokerRights rights) {
        this.server = server;
        this.queues = queues;
        this.rights = rights;
    }

    public static @Nullable MQTTSessionState stateOf(String clientId, ActiveMQServer server) {
        return MQTTStateManager.getInstance(server).getSessionStateIfExists(clientId);
    }

    public static @Nullable SubscriptionItem subscriptionOf(Queue queue, String clientId, ActiveMQServer server) {
        MQTTSessionState session = stateOf(clientId, server);
        return session == null ? null : session.getSubscriptionItem(ArtemisNames.subscriptionOf(queue));
    }

    /** Artemis would store, and now sync, the messages of every MQTT 5 session, even one that ends with its connection. */
    @Override
    public void beforeCreateQueue(QueueConfiguration queue) {
        MQTTSessionState session = stateOf(ArtemisNames.clientIdOf(queue.getName()), server);
        if (session != null && !isStored(session)) {
            queue.setDurable(false);
        }
    }

    /** Those of devices, in no order. */
    public List<StoredSession> stored() {
        return manager().getSessionStates().values().stream()
                .filter(BrokerSessions::isStored)
                .map(this::describe)
                .filter(session -> !session.device().equals(ArtemisNames.GATEWAY))
                .toList();
    }

    /** Returns whether there was such a stored session. A client that is connected to it is disconnected. */
    public boolean end(String clientId) throws Exception {
        MQTTSessionState session = stateOf(clientId, server);
        if (session == null || !isStored(session)) {
            return false;
        }
        // Its client may come back at once, and must then not be left with a session that has no queues.
        do {
            MQTTConnection connection = manager().getConnectedClient(clientId);
            if (connection != null) {
                connection.fail(new ActiveMQDisconnectedException());
            }
        } while (!endIfAway(session) && manager().isClientConnected(clientId));
        return true;
    }

    /** Ends a device's connections, and empties its sessions, which would otherwise collect messages for ever. */
    public void logOut(String device) {
        for (RemotingConnection connection : server.getRemotingService().getConnections()) {
            ClientConnection client = ClientConnection.of(connection);
            if (client != null && client.user().equals(device)) {
                client.logOut();
            }
        }
        List<String> clientIds = manager().getSessionStates().keySet().stream()
                .filter(clientId -> ArtemisNames.deviceIn(clientId).equals(device))
                .toList();
        server.getThreadPool().execute(() -> clientIds.forEach(clientId -> quietly(() -> end(clientId))));
    }

    /** Ends the connections that were made with a password. Their sessions stay, with what is queued. */
    public void disconnect(byte[] passwordHash) {
        for (RemotingConnection connection : server.getRemotingService().getConnections()) {
            ClientConnection client = ClientConnection.of(connection);
            if (client != null && client.hasPassword(passwordHash)) {
                client.closeConnection();
            }
        }
    }

    /**
     * Ends the sessions that nobody has come back to. Artemis's own expiry cannot be over 24 days, and leaves the queues
     * of a session that has not connected since the start.
     */
    public void endAbsentFor(Duration absence) {
        for (MQTTSessionState session : manager().getSessionStates().values()) {
            long away = System.currentTimeMillis() - leftAt(session);
            if (isStored(session) && away > expiryOf(session, absence).toMillis()) {
                quietly(() -> endIfAway(session));
            }
        }
    }

    /** Each connected device, with when it last sent anything. */
    public Map<String, Long> connectedDevices() {
        Map<String, Long> devices = new HashMap<>();
        for (RemotingConnection connection : server.getRemotingService().getConnections()) {
            ClientConnection client = ClientConnection.of(connection);
            if (client != null) {
                client.lastHeardFromDevice().ifPresent(time -> devices.merge(client.user(), time, Math::max));
            }
        }
        return devices;
    }

    /** A session for one run of a program is of no use once that has ended, which it shows by unsubscribing. */
    private static Duration expiryOf(MQTTSessionState session, Duration absence) {
        if (!ArtemisNames.ownIdIn(session.getClientId()).startsWith(BrokerSession.RUN_PREFIX)) {
            return absence;
        }
        Duration ofRun = absence.compareTo(BrokerSession.RUN_EXPIRY) < 0 ? absence : BrokerSession.RUN_EXPIRY;
        return session.getSubscriptionItems().isEmpty() ? Duration.ZERO : ofRun;
    }

    /** Artemis takes the same lock to attach a client, and gives that a new session once this one is removed. */
    private boolean endIfAway(MQTTSessionState session) throws Exception {
        String clientId = session.getClientId();
        synchronized (session) {
            if (session.isAttached()) {
                return false;
            }
            if (Objects.equals(stateOf(clientId, server), session)) {
                for (String filter : session.getSubscriptionsPlusID().keySet()) {
                    if (!hasOtherMembers(filter)) {
                        MQTTSubscriptionManager.cleanSubscriptionQueue(
                                filter, clientId, server, queue -> server.destroyQueue(queue, null, false, true, true));
                    }
                }
                session.clear();
                manager().removeDurableSubscriptionState(clientId);
                manager().clearPacketIdCorrelation(clientId);
                manager().removeSessionState(clientId, session);
            }
            return true;
        }
    }

    /**
     * Whether any reader of the queue may read the topic. The members of a shared subscription count while they are away
     * too. It may ask the key service, so call it with no lock held.
     */
    public boolean anyMayRead(Queue queue, String topic) {
        List<String> members =
                ArtemisNames.isShared(queue) ? subscribedTo(ArtemisNames.subscriptionOf(queue)) : List.of();
        return members.isEmpty()
                ? rights.mayRead(SubscriptionQueues.deviceOf(queue), topic)
                : members.stream().anyMatch(device -> rights.mayRead(device, topic));
    }

    private boolean hasOtherMembers(String filter) {
        return ArtemisNames.isShared(filter) && subscribedTo(filter).size() > 1;
    }

    /** The device of each session that has this subscription. */
    private List<String> subscribedTo(String filter) {
        return manager().getSessionStates().values().stream()
                .filter(session -> session.getSubscriptionItem(filter) != null)
                .map(session -> ArtemisNames.deviceIn(session.getClientId()))
                .toList();
    }

    private StoredSession describe(MQTTSessionState session) {
        String clientId = session.getClientId();
        String device = ArtemisNames.deviceIn(clientId);
        List<Queue> its = queues.of(device).stream()
                .filter(queue -> ArtemisNames.isShared(queue)
                        ? session.getSubscriptionItem(ArtemisNames.subscriptionOf(queue)) != null
                        : ArtemisNames.isQueueOf(clientId, queue))
                .toList();
        return new StoredSession(
                device,
                ArtemisNames.ownIdIn(clientId),
                session.isAttached() ? null : Instant.ofEpochMilli(leftAt(session)),
                session.getSubscriptionsPlusID().keySet().stream()
                        .map(ArtemisNames::originalFilter)
                        .sorted()
                        .toList(),
                its.stream().mapToLong(Queue::getMessageCount).sum(),
                its.stream().mapToLong(Queue::getPersistentSize).sum());
    }

    private long leftAt(MQTTSessionState session) {
        return Math.max(startedAt, session.getDisconnectedTime());
    }

    private static boolean isStored(MQTTSessionState session) {
        return session.getClientSessionExpiryInterval() != 0;
    }

    private MQTTStateManager manager() {
        return MQTTStateManager.getInstance(server);
    }

    private static void quietly(Callable<?> ending) {
        try {
            ending.call();
        } catch (Exception e) {
            LOG.warn("An MQTT session could not be ended", e);
        }
    }
}
