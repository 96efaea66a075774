package org.ubipri.prisec.gateway.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Set;
import java.util.UUID;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager3;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.mqtt.spi.options.Login;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * Who may log in, publish and receive on the embedded broker. Any filter may be subscribed to, because each message is
 * checked as it leaves, against the rights of that moment. When the key service fails, the connection is ended.
 */
final class BrokerRights implements ActiveMQSecurityManager3 {
    /** No device can have this name. */
    static final String GATEWAY = "$gateway";

    private static final Logger LOG = LoggerFactory.getLogger(BrokerRights.class);

    private final LinkService service;
    private final Login gatewayLogin = new Login(GATEWAY, UUID.randomUUID() + "-" + UUID.randomUUID());
    private volatile boolean admitsDevices;

    BrokerRights(LinkService service) {
        this.service = service;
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
            // Artemis does not know the topic. The router asks once it has it.
            case SEND,
                    CONSUME,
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

    boolean mayWrite(Gate gate, String topic) {
        String user = gate.user();
        if (gate.isLoggedOut() || !TopicFilter.isTopic(topic)) {
            return false;
        }
        return user.equals(GATEWAY)
                || topic.equals(LinkTopics.up(user))
                || (!LinkTopics.ALL.matches(topic) && service.rightsOf(user).mayWrite(topic));
    }

    boolean mayRead(Gate gate, String topic) {
        return !gate.isLoggedOut() && mayRead(gate.user(), topic);
    }

    boolean mayRead(String user, String topic) {
        return user.equals(GATEWAY)
                || (LinkTopics.ALL.matches(topic)
                        ? mayReadLink(user, topic)
                        : service.rightsOf(user).mayRead(topic));
    }

    /** This never changes, so it can be asked before a message is queued. */
    static boolean mayReadLink(String user, String topic) {
        return user.equals(GATEWAY) || topic.equals(LinkTopics.down(user));
    }

    static void giveUp(@Nullable Gate gate, Exception failure) {
        if (gate != null) {
            LOG.warn(
                    "Disconnecting {}, whose rights or messages cannot be read or stored: {}",
                    gate.user(),
                    failure.toString());
            gate.hangUp();
        }
    }
}
