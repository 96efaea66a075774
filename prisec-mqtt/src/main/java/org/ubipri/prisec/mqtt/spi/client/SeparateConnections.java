package org.ubipri.prisec.mqtt.spi.client;

import java.util.OptionalLong;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.spi.connection.BurstDetector;
import org.ubipri.prisec.mqtt.spi.connection.ConnectFailures;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Connection.Arrival;
import org.ubipri.prisec.mqtt.spi.connection.DropDetector;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.mqtt.spi.connection.TakeoverDetector;
import org.ubipri.prisec.mqtt.spi.connection.WatchedReceiver;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;
import org.ubipri.prisec.mqtt.spi.options.Will;

/**
 * The link and publications use one connection, and subscriptions another, so a key never waits behind the messages
 * that need it. A will has a third. Without a named session the second connection has one for this run, wherever the broker will
 * end that by itself after the client has vanished.
 */
final class SeparateConnections implements ConnectionLayout {
    private static final Logger LOG = Logger.getLogger(PrisecClient.class.getName());

    private final GatewayLink link;
    private final BrokerSubscriptions subscriptions;
    private final @Nullable String name;
    private final ReconnectingConnection linkConnection;
    private final ReconnectingConnection subscriber;
    private final BurstDetector bursts;
    private final DropDetector drops = new DropDetector(this::reportDrops);
    private volatile @Nullable BrokerSession run;
    private volatile @Nullable WillConnection will;
    private volatile DeliveryWindow window = new DeliveryWindow(0);
    private volatile boolean connectedBefore;

    /** {@code session} names a persistent session. */
    SeparateConnections(GatewayLink link, BrokerSubscriptions subscriptions, @Nullable String session) {
        String clientId = link.endpoint.options().clientId();
        this.link = link;
        this.subscriptions = subscriptions;
        this.name =
                session == null ? null : (clientId == null ? "prisec:" + link.device + ":" : clientId + "-") + session;
        this.bursts = new BurstDetector(() -> subscriptions.probe(link.replies));
        this.linkConnection = new ReconnectingConnection(this::connectLink, connection -> link.connected());
        this.subscriber =
                new ReconnectingConnection(this::connectSubscriber, this::connected, subscriptions::reportTakeover);
    }

    @Override
    public ReconnectingConnection link() {
        return linkConnection;
    }

    @Override
    public void subscribing() {
        subscriber.openInBackground();
        if (refusal() != null) {
            subscriber.replace();
        }
    }

    private @Nullable PrisecException refusal() {
        PrisecException refusal = subscriber.lastRefusal();
        return refusal != null && subscriber.current() == null && ConnectFailures.isPermanent(refusal) ? refusal : null;
    }

    @Override
    public void setWill(Will clear) {
        WillConnection keeper = new WillConnection(link, linkConnection, clear);
        will = keeper;
        keeper.open();
    }

    @Override
    public @Nullable PrisecException lastRefusal() {
        PrisecException ofLink = linkConnection.lastRefusal();
        return ofLink != null || subscriptions.isEmpty() ? ofLink : subscriber.lastRefusal();
    }

    @Override
    public void close() {
        WillConnection keeper = will;
        if (keeper != null) {
            keeper.close();
        }
        window.close();
        drops.close();
        subscriptions.endProbe(link.replies);
        subscriber.close(name == null ? this::endRun : Connection::close);
        linkConnection.close();
    }

    /** MQTT 3.1.1 cannot end a session with its DISCONNECT, but one without subscriptions collects nothing. */
    private void endRun(Connection last) {
        subscriptions.withdrawAll();
        last.closeAndEndSession();
    }

    private Connection connectLink() {
        return link.connect(link.newSession(), null, arrival -> {
            arrival.acknowledge().run();
            link.receive(arrival.payload());
        });
    }

    private Connection connectSubscriber() {
        PrisecException last = refusal();
        if (last != null && subscriptions.isEmpty()) {
            // Nobody waits for it, and another try might cost the link its connection.
            throw last;
        }
        window.close();
        DeliveryWindow fresh = new DeliveryWindow(link.isEmbedded() ? DeliveryWindow.EMBEDDED_SIZE : 0);
        window = fresh;
        if (name != null) {
            bursts.expectRest();
        }
        try {
            Connection earlier = link.isEmbedded() ? null : linkConnection.current();
            Connection.Receiver receiver = new WatchedReceiver(arrival -> receive(arrival, fresh), drops);
            Connection opened = Connection.openSession(link.endpoint, session(), null, receiver);
            checkExpiry(opened);
            return TakeoverDetector.checkCoexists(earlier, opened, link.endpoint);
        } catch (PrisecException e) {
            // The link reports a refused login.
            if (ConnectFailures.isPermanent(e)
                    && (e.reason() != Reason.LOGIN_REFUSED || linkConnection.current() != null)) {
                subscriptions.refuseAll(e);
            }
            throw e;
        }
    }

    private BrokerSession session() {
        ConnectOptions options = link.endpoint.options();
        if (name != null) {
            return BrokerSession.named(name);
        }
        if (!link.endpoint.address().mqtt5() && !link.isEmbedded()) {
            return options.other();
        }
        BrokerSession kept = run;
        if (kept == null) {
            kept = (link.isEmbedded() ? ConnectOptions.DEFAULT : options).forThisRun();
            run = kept;
        }
        return kept;
    }

    /** A named session is asked for without an end, and the broker may grant less. */
    private void checkExpiry(Connection opened) {
        Long seconds = opened.capabilities().sessionExpirySeconds();
        if (name != null && seconds != null && seconds == 0) {
            opened.close();
            throw new PrisecException(
                    Reason.BROKER_REFUSED,
                    "the broker at " + link.endpoint.address() + " keeps no session beyond its connection; raise its"
                            + " limit on session expiry, or do without a persistent session");
        }
        if (name != null && seconds != null && !connectedBefore) {
            LOG.info("the broker keeps the session " + name + " for " + seconds + " seconds after its client has gone");
        }
    }

    private void connected(Connection fresh) {
        if (!connectedBefore && name != null && !fresh.resumed()) {
            LOG.info("the broker has no session " + name + ", so it starts now and has no earlier messages");
        }
        connectedBefore = true;
        subscriptions.connected(fresh, fresh.resumed());
    }

    /** The embedded broker skips the ids of what a device may not read. */
    private void reportDrops(OptionalLong count) {
        if (!link.isEmbedded()) {
            subscriptions.reportOverflow(count);
        }
    }

    private void receive(Arrival arrival, DeliveryWindow deliveries) throws InterruptedException {
        if (!link.isEmbedded()) {
            bursts.onDelivery();
        }
        if (!arrival.topic().startsWith(link.prefix)) {
            arrival.acknowledge().run();
            return;
        }
        String topic = arrival.topic().substring(link.prefix.length());
        if (topic.equals(link.replies)) {
            if (subscriptions.takeNotice(arrival.payload())) {
                arrival.acknowledge().run();
                return;
            }
            subscriptions.endProbe(link.replies);
        }
        Runnable handled = arrival.payload().length == 0 ? () -> link.watcher.cleared(topic) : () -> {};
        if (name != null) {
            link.inbox().keptMessage(topic, arrival.payload(), deliveries.add(topic, handled, arrival.acknowledge()));
        } else {
            link.inbox().message(topic, arrival.payload(), () -> {
                handled.run();
                arrival.acknowledge().run();
            });
        }
    }
}
