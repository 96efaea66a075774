package org.ubipri.prisec.mqtt.spi.client;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.mqtt.internal.ReceiveBuffer;
import org.ubipri.prisec.mqtt.spi.connection.BurstDetector;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Connection.Arrival;
import org.ubipri.prisec.mqtt.spi.connection.DropDetector;
import org.ubipri.prisec.mqtt.spi.connection.RabbitMqTopics;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.mqtt.spi.connection.Threads;
import org.ubipri.prisec.mqtt.spi.connection.WatchedReceiver;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;
import org.ubipri.prisec.mqtt.spi.options.Will;

/**
 * Everything on one connection, for a broker that allows a login no more. A key's reply comes behind the messages that
 * need it, so these are acknowledged as they arrive and wait in a {@link ReceiveBuffer}. The session is always clean.
 */
final class SingleConnection implements ConnectionLayout {
    private final GatewayLink link;
    private final BrokerSubscriptions subscriptions;
    private final ReconnectingConnection reconnecting;
    private final ReceiveBuffer buffer;
    private final Thread feeder;
    private final BurstDetector bursts;
    private final DropDetector drops = new DropDetector(count -> reportDrops());

    /** One client id, so that the will of a lost connection fires before the next begins. */
    private final BrokerSession session;

    private volatile @Nullable SingleConnectionWill will;

    SingleConnection(GatewayLink link, BrokerSubscriptions subscriptions) {
        this.link = link;
        this.subscriptions = subscriptions;
        this.session = link.newSession();
        this.reconnecting = new ReconnectingConnection(this::connect, this::connected, subscriptions::reportTakeover);
        this.buffer =
                new ReceiveBuffer(this::awaitsAnswer, topic -> link.inbox().missed(topic, OptionalLong.of(1)));
        this.bursts = new BurstDetector(subscriptions::causeReply);
        this.feeder = Threads.start("prisec-mqtt-feed", () -> buffer.feed(this::pass));
    }

    @Override
    public ReconnectingConnection link() {
        return reconnecting;
    }

    @Override
    public void expectReply() {
        buffer.expectReply(true);
    }

    @Override
    public void setWill(Will clear) {
        SingleConnectionWill kept = new SingleConnectionWill(link, reconnecting, clear);
        will = kept;
        kept.open();
    }

    @Override
    public @Nullable PrisecException lastRefusal() {
        return reconnecting.lastRefusal();
    }

    @Override
    public void close() {
        SingleConnectionWill kept = will;
        if (kept != null) {
            kept.close();
        }
        drops.close();
        feeder.interrupt();
        reconnecting.close();
    }

    private boolean awaitsAnswer() {
        Connection connection = reconnecting.current();
        return connection != null && connection.awaitsAnswer();
    }

    private Connection connect() {
        Connection last = reconnecting.current();
        if (last != null) {
            // For a new will. Taking the connection over would fire the old one.
            last.close();
        }
        SingleConnectionWill kept = will;
        Connection.Receiver receiver = new WatchedReceiver(this::receive, drops);
        return kept == null
                ? link.connect(session, null, receiver)
                : kept.connect(current -> link.connect(session, current, receiver));
    }

    private void connected(Connection fresh) {
        subscriptions.connected(fresh, false);
        link.connected();
        SingleConnectionWill kept = will;
        if (kept != null) {
            kept.connected();
        }
    }

    private void receive(Arrival arrival) throws InterruptedException {
        arrival.acknowledge().run();
        if (!link.isEmbedded()) {
            bursts.onDelivery();
        }
        if (link.isReply(arrival.topic())) {
            if (!subscriptions.takeNotice(arrival.payload())) {
                buffer.expectReply(RabbitMqTopics.isNotice(arrival.payload()));
                link.receive(arrival.payload());
            }
        } else if (arrival.topic().startsWith(link.prefix)) {
            buffer.add(arrival.topic().substring(link.prefix.length()), arrival.payload());
        }
    }

    /** Replies and hints share the queue. The embedded broker skips the ids of what a device may not read. */
    private void reportDrops() {
        if (!link.isEmbedded()) {
            subscriptions.reportOverflow(OptionalLong.empty());
            link.inbox().reconnected();
        }
    }

    private void pass(String topic, byte[] envelope) throws InterruptedException {
        link.inbox().message(topic, envelope, envelope.length == 0 ? () -> link.watcher.cleared(topic) : () -> {});
    }
}
