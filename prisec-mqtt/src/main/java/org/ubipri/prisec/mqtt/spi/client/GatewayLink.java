package org.ubipri.prisec.mqtt.spi.client;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.connection.ConnectFailures;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.connection.RabbitMqTopics;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;
import org.ubipri.prisec.mqtt.spi.options.Will;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.transport.TransportListener;

/** A client's link to the gateway: it logs in, takes the replies, and learns what kind of broker this is. Thread-safe. */
final class GatewayLink {
    final Endpoint endpoint;
    final String device;
    final String prefix;

    /** Without the prefix. */
    final String replies;

    volatile TransportWatcher watcher = new TransportWatcher() {};

    private final boolean ownLogin;
    private final AtomicBoolean connectedBefore = new AtomicBoolean();
    private volatile @Nullable TransportListener inbox;
    private volatile boolean embedded;
    private volatile boolean rewritesDots;

    /** {@code ownLogin} says whether the endpoint has the device's login, without which the broker is an outside one. */
    GatewayLink(Endpoint endpoint, String device, String prefix, boolean ownLogin) {
        this.endpoint = endpoint;
        this.device = device;
        this.prefix = prefix;
        this.replies = LinkTopics.down(device);
        this.ownLogin = ownLogin;
    }

    void start(TransportListener newInbox) {
        inbox = newInbox;
        String usersId = endpoint.options().clientId();
        if (ownLogin && usersId != null) {
            embedded = answersAsEmbedded(usersId);
        }
    }

    /** The user's client id does not ask the broker which it is, so a connection of its own does. */
    private boolean answersAsEmbedded(String usersId) {
        try {
            Connection asking = Connection.openSession(endpoint, BrokerSession.ofLink(usersId), null, arrival -> {});
            asking.close();
            return asking.resumed();
        } catch (PrisecException e) {
            if (e.reason() == Reason.UNREACHABLE && !ConnectFailures.mayBeOfVersion(e)) {
                throw e;
            }
            return false;
        }
    }

    TransportListener inbox() {
        return requireNonNull(inbox);
    }

    /** Whether the broker is the gateway's own. */
    boolean isEmbedded() {
        return embedded;
    }

    boolean cannotCarry(String topic) {
        return rewritesDots && RabbitMqTopics.areIn(topic);
    }

    void checkCarries(String topic) {
        if (cannotCarry(topic)) {
            throw RabbitMqTopics.refusal(topic);
        }
    }

    /** A device's id may have dots, which come back as slashes from a broker that rewrites them. */
    boolean isReply(String topicAtBroker) {
        return topicAtBroker.length() == prefix.length() + replies.length()
                && topicAtBroker.replace('.', '/').equals((prefix + replies).replace('.', '/'));
    }

    BrokerSession newSession() {
        return endpoint.options().clientId() == null
                ? BrokerSession.ofLink()
                : endpoint.options().main();
    }

    /** Returns once replies can arrive. */
    Connection connect(BrokerSession session, @Nullable Will will, Connection.Receiver receiver) {
        return ReconnectingConnection.openSubscribed(() -> logIn(session, will, receiver), prefix + replies);
    }

    private Connection logIn(BrokerSession session, @Nullable Will will, Connection.Receiver receiver) {
        try {
            Connection connection = Connection.openSession(endpoint, session, will, receiver);
            if (endpoint.options().clientId() == null) {
                embedded = connection.resumed();
            }
            return connection;
        } catch (PrisecException e) {
            if (e.reason() == Reason.LOGIN_REFUSED) {
                inbox().loginRefused();
            }
            throw e;
        }
    }

    /** On MQTT 3.1.1 a broker may refuse a will by hanging up. That is so if it takes the same login without one. */
    PrisecException explainWillFailure(PrisecException failure) {
        if (embedded || !(failure.getCause() instanceof EOFException)) {
            return failure;
        }
        Connection.openSession(
                        endpoint,
                        endpoint.options().oneConnection()
                                ? newSession()
                                : endpoint.options().other(),
                        null,
                        arrival -> {})
                .close();
        return new PrisecException(
                Reason.BROKER_REFUSED,
                "the broker at " + endpoint.address()
                        + " hangs up on a login with a will; check that it allows retained"
                        + " messages, and that its ACL allows the will's topic");
    }

    void receive(byte[] frame) {
        if (RabbitMqTopics.isNotice(frame)) {
            rewritesDots = true;
        } else {
            inbox().linkFrame(frame);
        }
    }

    void connected() {
        if (connectedBefore.getAndSet(true)) {
            inbox().reconnected();
            watcher.reconnected();
        }
    }
}
