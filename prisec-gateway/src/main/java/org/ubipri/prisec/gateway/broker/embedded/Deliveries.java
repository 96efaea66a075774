package org.ubipri.prisec.gateway.broker.embedded;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttProperties.IntegerProperty;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttPublishVariableHeader;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttSubAckMessage;
import java.nio.ByteBuffer;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTInterceptor;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTSessionState;
import org.apache.activemq.artemis.core.protocol.mqtt.SubscriptionItem;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.MessageReference;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.server.ServerConsumer;
import org.apache.activemq.artemis.core.server.ServerSession;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerMessagePlugin;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisNames;
import org.ubipri.prisec.gateway.broker.artemis.QueuedMessages;
import org.ubipri.prisec.gateway.broker.artemis.QueuedMessages.Kind;
import org.ubipri.prisec.gateway.broker.network.ClientConnection;
import org.ubipri.prisec.gateway.broker.network.PacketRewriter;
import org.ubipri.prisec.gateway.broker.queues.BrokerRights;
import org.ubipri.prisec.gateway.broker.queues.BrokerSessions;
import org.ubipri.prisec.gateway.broker.queues.QueueQuota;
import org.ubipri.prisec.gateway.broker.retained.RetainedTopics;
import org.ubipri.prisec.mqtt.spi.connection.OverflowNotice;
import org.ubipri.prisec.spi.topics.LinkTopics;

/**
 * Turns each message that leaves a queue into the packet for its client, if the client may read it now. A message that
 * is withheld is acknowledged, so that it leaves its queue.
 */
final class Deliveries implements ActiveMQServerMessagePlugin, MQTTInterceptor {
    private static final class Delivery {
        final MessageReference reference;
        final @Nullable LargeDelivery large;
        boolean awaitsAcknowledgement;

        Delivery(MessageReference reference) {
            this.reference = reference;
            this.large = LargeDelivery.begin(reference.getMessage());
        }
    }

    /** Artemis names the message, and then on the same thread shows only the packet that it made of it. */
    @SuppressWarnings("ThreadLocalUsage") // It is empty between deliveries.
    private final ThreadLocal<Delivery> current = new ThreadLocal<>();

    private final ActiveMQServer server;
    private final BrokerRights rights;
    private final BrokerSessions sessions;
    private final RetainedTopics retained;
    private final QueueQuota quota;

    Deliveries(
            ActiveMQServer server,
            BrokerRights rights,
            BrokerSessions sessions,
            RetainedTopics retained,
            QueueQuota quota) {
        this.server = server;
        this.rights = rights;
        this.sessions = sessions;
        this.retained = retained;
        this.quota = quota;
    }

    /**
     * A member of a shared subscription leaves what it may not read for another. What none may read it takes out of the
     * queue, where it would block the messages behind it.
     */
    @Override
    public boolean canAccept(ServerConsumer consumer, MessageReference reference) {
        Message message = reference.getMessage();
        if (!ArtemisNames.isShared(consumer.getQueue()) || QueuedMessages.kindOf(message) == Kind.GAP) {
            return true;
        }
        ServerSession session = server.getSessionByID(consumer.getSessionID());
        ClientConnection client = session == null ? null : ClientConnection.of(session.getRemotingConnection());
        String topic = QueuedMessages.topicOf(message);
        try {
            return client != null
                    && (rights.mayRead(client, topic) || !sessions.anyMayRead(consumer.getQueue(), topic));
        } catch (RuntimeException e) {
            BrokerRights.disconnectAfter(client, e);
            return false;
        }
    }

    @Override
    public void beforeDeliver(ServerConsumer consumer, MessageReference reference) {
        current.set(new Delivery(reference));
    }

    @Override
    public void afterDeliver(ServerConsumer consumer, MessageReference reference) {
        Delivery delivery = requireNonNull(current.get());
        current.remove();
        if (delivery.large != null) {
            delivery.large.close();
        }
        // Artemis takes a place in the client's window for each durable message, and frees it only at a PUBACK.
        if (reference.isDurable() && !delivery.awaitsAcknowledgement) {
            MQTTSessionState session = BrokerSessions.stateOf(consumer.getConnectionClientID(), server);
            if (session != null) {
                session.getAndDecrementSendQuota();
            }
        }
    }

    /** Returns whether Artemis is to send the packet, which it also does if this throws. */
    @Override
    public boolean intercept(MqttMessage packet, RemotingConnection connection) {
        ClientConnection client = requireNonNull(ClientConnection.of(connection));
        try {
            if (packet instanceof MqttPublishMessage publish) {
                deliver(publish, requireNonNull(current.get()), client);
            } else if (packet instanceof MqttSubAckMessage) {
                for (String name : client.queuesAwaitingRetained()) {
                    Queue queue = server.locateQueue(name);
                    // A subscription that was refused has none.
                    if (queue != null) {
                        retained.sendTo(queue);
                    }
                }
            }
        } catch (Exception e) {
            BrokerRights.disconnectAfter(client, e);
        }
        return !(packet instanceof MqttPublishMessage);
    }

    private void deliver(MqttPublishMessage publish, Delivery delivery, ClientConnection client) throws Exception {
        delivery.awaitsAcknowledgement = publish.fixedHeader().qosLevel() != MqttQoS.AT_MOST_ONCE;
        try {
            Queue queue = delivery.reference.getQueue();
            String topic = topicFor(delivery.reference.getMessage(), client);
            ByteBuf payload = payloadFor(delivery, publish, topic, client);
            MqttPublishVariableHeader header = new MqttPublishVariableHeader(
                    topic, publish.variableHeader().packetId(), propertiesFor(publish, queue, client));
            boolean sent =
                    payload != null && client.deliver(new MqttPublishMessage(publish.fixedHeader(), header, payload));
            if (!sent && delivery.awaitsAcknowledgement) {
                client.acknowledge(header.packetId());
            }
        } finally {
            publish.release();
        }
    }

    private static String topicFor(Message message, ClientConnection client) {
        return QueuedMessages.kindOf(message) == Kind.GAP
                ? LinkTopics.down(client.user())
                : QueuedMessages.topicOf(message);
    }

    /** Null if nothing is to be sent. */
    private @Nullable ByteBuf payloadFor(
            Delivery delivery, MqttPublishMessage publish, String topic, ClientConnection client) throws Exception {
        MessageReference reference = delivery.reference;
        return switch (QueuedMessages.kindOf(reference.getMessage())) {
            case PUBLICATION -> {
                if (!rights.mayRead(client, topic)) {
                    yield null;
                }
                yield delivery.large == null ? publish.payload().retain() : delivery.large.fromFile(publish.payload());
            }
            case RETAINED -> {
                ByteBuffer stored = rights.mayRead(client, topic) ? retained.payloadOf(reference.getMessage()) : null;
                yield stored == null ? null : Unpooled.wrappedBuffer(stored);
            }
            case CURSOR -> {
                retained.advance(reference, readable -> rights.mayRead(client, readable));
                yield null;
            }
            case GAP -> {
                quota.gapDelivered(reference.getQueue());
                yield Unpooled.wrappedBuffer(OverflowNotice.encode(ArtemisNames.filterOf(reference.getQueue())));
            }
        };
    }

    private MqttProperties propertiesFor(MqttPublishMessage publish, Queue queue, ClientConnection client) {
        if (!client.speaksMqtt5()) {
            return MqttProperties.NO_PROPERTIES;
        }
        MqttProperties properties =
                PacketRewriter.without(publish.variableHeader().properties(), MqttProperties.SUBSCRIPTION_IDENTIFIER);
        SubscriptionItem item = BrokerSessions.subscriptionOf(queue, client.clientId(), server);
        if (item != null && item.getId() != null) {
            properties.add(new IntegerProperty(MqttProperties.SUBSCRIPTION_IDENTIFIER, item.getId()));
        }
        return properties;
    }
}
