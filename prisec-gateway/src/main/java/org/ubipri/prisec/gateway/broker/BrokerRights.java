package org.ubipri.prisec.gateway.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttQoS;
import java.security.MessageDigest;
import java.util.Set;
import java.util.UUID;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTInterceptor;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager3;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.access.internal.Ids;
import org.ubipri.prisec.access.internal.LinkTopics;
import org.ubipri.prisec.access.internal.TopicFilter;
import org.ubipri.prisec.keys.internal.LinkService;
import org.ubipri.prisec.mqtt.internal.Login;

/**
 * Who may log in, publish and receive on the embedded broker. Any filter may be subscribed to, because each message is
 * checked as it leaves, against the rights of that moment. When the key service fails, the connection is ended.
 */
final class BrokerRights implements ActiveMQSecurityManager3, MQTTInterceptor {
    /** No device can have this name. */
    static final String GATEWAY = "$gateway";

    private static final Logger LOG = LoggerFactory.getLogger(BrokerRights.class);

    private final LinkService service;
    private final LargeDeliveries deliveries;
    private final Login gatewayLogin = new Login(GATEWAY, UUID.randomUUID() + "-" + UUID.randomUUID());
    private volatile boolean admitsDevices;

    BrokerRights(LinkService service, LargeDeliveries deliveries) {
        this.service = service;
        this.deliveries = deliveries;
    }

    /** The gateway's own, which exists only in this process. */
    Login gatewayLogin() {
        return gatewayLogin;
    }

    void admitDevices() {
        admitsDevices = true;
    }

    @Override
    public @Nullable String validateUser(
            @Nullable String user, @Nullable String password, RemotingConnection connection) {
        Gate gate = Gate.of(connection);
        if (gate == null) {
            return null;
        }
        // When a connection ends before it has been given its session, Artemis forgets the session of its client id.
        String clientId = connection.getClientID();
        connection.setClientID("");
        if (!admitsDevices && !GATEWAY.equals(user)) {
            // A device tries again after a hang-up, and would give up after a refusal.
            gate.hangUp();
            return null;
        }
        try {
            if (user != null && password != null && admits(user, password)) {
                connection.setClientID(clientId);
                return user;
            }
            service.loginFailed("MQTT", user, gate.host());
        } catch (RuntimeException e) {
            giveUp(gate, e);
        }
        return null;
    }

    private boolean admits(String user, String password) {
        return user.equals(GATEWAY)
                ? MessageDigest.isEqual(gatewayLogin.password().getBytes(UTF_8), password.getBytes(UTF_8))
                : Ids.isValid(user) && service.admits(user, password);
    }

    @Override
    public @Nullable String validateUserAndRole(
            String user,
            String password,
            Set<Role> roles,
            CheckType check,
            String address,
            RemotingConnection connection) {
        boolean allowed = switch (check) {
            case SEND -> mayWrite(Gate.of(connection), address);
            case CONSUME,
                    CREATE_ADDRESS,
                    CREATE_DURABLE_QUEUE,
                    CREATE_NON_DURABLE_QUEUE,
                    DELETE_DURABLE_QUEUE,
                    DELETE_NON_DURABLE_QUEUE -> true;
            default -> false;
        };
        return allowed ? user : null;
    }

    @Override
    public boolean validateUser(String user, String password) {
        return false;
    }

    @Override
    public boolean validateUserAndRole(String user, String password, Set<Role> roles, CheckType check) {
        return false;
    }

    /**
     * Takes over each message on its way out, so Artemis is always told not to send it. One that is kept back is
     * acknowledged, so it leaves its queue.
     */
    @Override
    public boolean intercept(MqttMessage packet, RemotingConnection connection) {
        if (!(packet instanceof MqttPublishMessage publish)) {
            return true;
        }
        Gate gate = Gate.of(connection);
        try {
            if (gate != null && mayRead(gate, publish.variableHeader().topicName())) {
                gate.deliver(deliveries.fromFile(publish));
                return false;
            }
            if (gate != null && publish.fixedHeader().qosLevel() != MqttQoS.AT_MOST_ONCE) {
                gate.acknowledge(publish.variableHeader().packetId());
            }
        } catch (RuntimeException e) {
            // Artemis sends the packet if an interceptor throws.
            giveUp(gate, e);
        }
        publish.release();
        return false;
    }

    /** Whether a member of a shared subscription may take a message, which is otherwise left for another. */
    boolean mayTake(RemotingConnection connection, String address) {
        Gate gate = Gate.of(connection);
        try {
            return mayRead(gate, address);
        } catch (RuntimeException e) {
            giveUp(gate, e);
            return false;
        }
    }

    private boolean mayWrite(@Nullable Gate gate, String address) {
        if (gate == null || gate.isLoggedOut()) {
            return false;
        }
        String user = gate.user();
        try {
            String topic = ArtemisNames.original(address);
            if (user.equals(GATEWAY) || topic.equals(LinkTopics.up(user))) {
                return true;
            }
            return isOnAChannel(topic) && service.rightsOf(user).mayWrite(topic);
        } catch (RuntimeException e) {
            giveUp(gate, e);
            return false;
        }
    }

    private boolean mayRead(@Nullable Gate gate, String address) {
        if (gate == null || gate.isLoggedOut()) {
            return false;
        }
        String user = gate.user();
        String topic = ArtemisNames.original(address);
        if (user.equals(GATEWAY) || topic.equals(LinkTopics.down(user))) {
            return true;
        }
        return isOnAChannel(topic) && service.rightsOf(user).mayRead(topic);
    }

    private static boolean isOnAChannel(String topic) {
        return TopicFilter.isTopic(topic) && !LinkTopics.ALL.matches(topic);
    }

    private static void giveUp(@Nullable Gate gate, RuntimeException failure) {
        if (gate != null) {
            LOG.warn("Disconnecting {}, whose rights cannot be looked up: {}", gate.user(), failure.toString());
            gate.hangUp();
        }
    }
}
