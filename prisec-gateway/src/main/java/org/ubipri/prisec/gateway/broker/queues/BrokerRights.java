package org.ubipri.prisec.gateway.broker.queues;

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
import org.ubipri.prisec.gateway.broker.artemis.ArtemisNames;
import org.ubipri.prisec.gateway.broker.network.ClientConnection;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.mqtt.spi.options.Login;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * Who may log in, publish and receive on the embedded broker. Any filter may be subscribed to, because each message is
 * checked as it leaves, against the rights of that moment. When the key service fails, the connection is ended.
 */
public final class BrokerRights implements ActiveMQSecurityManager3 {

    private static final Logger LOG = LoggerFactory.getLogger(BrokerRights.class);

    private final LinkService service;
    private final Login gatewayLogin = new Login(ArtemisNames.GATEWAY, UUID.randomUUID() + "-" + UUID.randomUUID());
    private volatile boolean admitsDevices;

    public BrokerRights(LinkService service) {
        this.service = service;
    }

    /** The gateway's own, which exists only in this process. */
    public Login gatewayLogin() {
        return gatewayLogin;
    }

    public void admitDevices() {
        admitsDevices = true;
    }

    @Override
    public @Nullable String validateUser(
            @Nullable String user, @Nullable String password, RemotingConnection connection) {
        ClientConnection client = ClientConnection.of(connection);
        if (client == null) {
            return null;
        }
        // When a connection ends before it has been given its session, Artemis forgets the session of its client id.
        String clientId = connection.getClientID();
        connection.setClientID("");
        if (!admitsDevices && !ArtemisNames.GATEWAY.equals(user)) {
            // A device tries again after a disconnection, and would give up after a refusal.
            client.closeConnection();
            return null;
        }
        client.notePassword(String.valueOf(password));
        try {
            if (user != null && password != null && admits(user, password)) {
                connection.setClientID(clientId);
                return user;
            }
            service.loginFailed("MQTT", user, client.host());
        } catch (RuntimeException e) {
            disconnectAfter(client, e);
        }
        return null;
    }

    private boolean admits(String user, String password) {
        return user.equals(ArtemisNames.GATEWAY)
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

    public boolean mayWrite(ClientConnection client, String topic) {
        String user = client.user();
        if (client.isLoggedOut() || !TopicFilter.isTopic(topic)) {
            return false;
        }
        return user.equals(ArtemisNames.GATEWAY)
                || topic.equals(LinkTopics.up(user))
                || (!LinkTopics.ALL.matches(topic) && service.rightsOf(user).mayWrite(topic));
    }

    public boolean mayRead(ClientConnection client, String topic) {
        return !client.isLoggedOut() && mayRead(client.user(), topic);
    }

    boolean mayRead(String user, String topic) {
        return user.equals(ArtemisNames.GATEWAY)
                || (LinkTopics.ALL.matches(topic)
                        ? mayReadLink(user, topic)
                        : service.rightsOf(user).mayRead(topic));
    }

    /** This never changes, so it can be asked before a message is queued. */
    static boolean mayReadLink(String user, String topic) {
        return user.equals(ArtemisNames.GATEWAY) || topic.equals(LinkTopics.down(user));
    }

    public static void disconnectAfter(@Nullable ClientConnection client, Exception failure) {
        if (client != null) {
            LOG.warn(
                    "Disconnecting {}, whose rights or messages cannot be read or stored: {}",
                    client.user(),
                    failure.toString());
            client.closeConnection();
        }
    }
}
