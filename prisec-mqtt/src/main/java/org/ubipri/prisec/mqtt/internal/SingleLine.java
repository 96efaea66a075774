package org.ubipri.prisec.mqtt.internal;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.mqtt.spi.connection.BrokerSession;
import org.ubipri.prisec.mqtt.spi.connection.BurstDetector;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Connection.Arrival;
import org.ubipri.prisec.mqtt.spi.connection.RabbitMqTopics;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.mqtt.spi.connection.Threads;
import org.ubipri.prisec.mqtt.spi.connection.Will;

/**
 * Everything on one connection, for a broker that allows a login no more. A key's reply comes behind the messages that
 * need it, so these are acknowledged as they arrive and wait in an {@link Overflow}. The session is always clean.
 */
final class SingleLine implements Lines {
    private final GatewayLink link;
    private final BrokerSubscriptions subscriptions;
    private final ReconnectingConnection line;
    private final Overflow overflow;
    private final Thread feeder;
    private final BurstDetector bursts;

    /** One client id, so that the will of a lost connection fires before the next begins. */
    private final BrokerSession session;

    private volatile @Nullable SingleLineWill will;

    SingleLine(GatewayLink link, BrokerSubscriptions subscriptions) {
        this.link = link;
        this.subscriptions = subscriptions;
        this.session = link.newSession();
        this.line = new ReconnectingConnection(this::dial, this::connected, subscriptions::reportTakeover);
        this.overflow = new Overflow(this::awaitsAnswer, topic -> link.inbox().missed(topic, OptionalLong.of(1)));
        this.bursts = new BurstDetector(subscriptions::causeReply);
        this.feeder = Threads.start("prisec-mqtt-feed", () -> overflow.feed(this::pass));
    }

    @Override
    public ReconnectingConnection link() {
        return line;
    }

    @Override
    public void expectReply() {
        overflow.expectReply(true);
    }

    @Override
    public void leave(Will clear) {
        SingleLineWill kept = new SingleLineWill(link, line, clear);
        will = kept;
        kept.open();
    }

    @Override
    public @Nullable PrisecException trouble() {
        return line.trouble();
    }

    @Override
    public void close() {
        SingleLineWill kept = will;
        if (kept != null) {
            kept.close();
        }
        feeder.interrupt();
        line.close();
    }

    private boolean awaitsAnswer() {
        Connection connection = line.current();
        return connection != null && connection.awaitsAnswer();
    }

    private Connection dial() {
        Connection last = line.current();
        if (last != null) {
            // For a new will. Taking the connection over would fire the old one.
            last.close();
        }
        SingleLineWill kept = will;
        return kept == null
                ? link.dial(session, null, this::receive)
                : kept.dial(current -> link.dial(session, current, this::receive));
    }

    private void connected(Connection fresh) {
        subscriptions.connected(fresh, false);
        link.connected();
        SingleLineWill kept = will;
        if (kept != null) {
            kept.connected();
        }
    }

    private void receive(Arrival arrival) throws InterruptedException {
        arrival.acknowledge().run();
        if (!link.isEmbedded()) {
            bursts.onDelivery();
            if (arrival.skipped() > 0) {
                // Replies and hints share the queue.
                subscriptions.reportOverflow(OptionalLong.empty());
                link.inbox().reconnected();
            }
        }
        if (link.isReply(arrival.topic())) {
            if (!subscriptions.takeNotice(arrival.payload())) {
                overflow.expectReply(RabbitMqTopics.isNotice(arrival.payload()));
                link.receive(arrival.payload());
            }
        } else if (arrival.topic().startsWith(link.prefix)) {
            overflow.add(arrival.topic().substring(link.prefix.length()), arrival.payload());
        }
    }

    private void pass(String topic, byte[] envelope) throws InterruptedException {
        link.inbox().message(topic, envelope, envelope.length == 0 ? () -> link.watcher.cleared(topic) : () -> {});
    }
}
