package org.ubipri.prisec.mqtt.spi.client;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.connection.Completion;
import org.ubipri.prisec.mqtt.spi.connection.ConnectFailures;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.RabbitMqTopics;
import org.ubipri.prisec.mqtt.spi.options.SendWindows;
import org.ubipri.prisec.mqtt.spi.options.Will;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.transport.Transport;
import org.ubipri.prisec.spi.transport.Transport.Outcome;
import org.ubipri.prisec.spi.transport.TransportListener;

/** Carries a client's bytes on connections of its own. */
public final class MqttTransport implements Transport {

    private final GatewayLink link;
    private final BrokerSubscriptions subscriptions;
    private final ConnectionLayout connections;
    private final boolean persistent;
    private final int qos;

    /** {@code session} names a persistent session. */
    MqttTransport(GatewayLink link, @Nullable String session, int qos) {
        this.link = link;
        this.qos = qos;
        this.persistent = session != null;
        this.subscriptions = new BrokerSubscriptions(link.prefix, link::inbox);
        this.connections = link.endpoint.options().oneConnection()
                ? new SingleConnection(link, subscriptions)
                : new SeparateConnections(link, subscriptions, session);
    }

    @Override
    public void connect(TransportListener inbox) {
        link.start(inbox);
        connections.link().open();
    }

    /** Seals a will and gives it to the broker. It needs a key, so the client must be running. */
    public void setWill(Will clear) {
        connections.setWill(clear);
    }

    /** Whether it is connected, with every subscription in place. */
    public boolean isUp() {
        return connections.link().current() != null && subscriptions.areInPlace();
    }

    public void watch(TransportWatcher watcher) {
        link.watcher = watcher;
    }

    /** That of the client, once it has connected. */
    public TransportListener inbox() {
        return link.inbox();
    }

    @Override
    public @Nullable PrisecException lastRefusal() {
        return connections.lastRefusal();
    }

    @Override
    public boolean hasPersistentSession() {
        return persistent;
    }

    @Override
    public int sendWindow() {
        return SendWindows.PUBLICATIONS;
    }

    @Override
    public void request(byte[] frame) {
        connections.expectReply();
        connections.link().publish(link.prefix + LinkTopics.up(link.device), frame, false, new Completion() {
            @Override
            public void completed(boolean agreed) {}

            @Override
            public void refused(PrisecException failure) {
                if (failure.reason() == Reason.DENIED) {
                    inbox().requestsRefused(
                                    new PrisecException(Reason.LOGIN_REFUSED, String.valueOf(failure.getMessage())));
                } else if (ConnectFailures.isPermanent(failure)) {
                    inbox().requestsRefused(failure);
                }
            }
        });
    }

    @Override
    public void listen(String filter, byte[] frame) {
        request(frame);
    }

    @Override
    public void subscribe(String filter, Runnable active) {
        if (link.cannotCarry(link.prefix + filter)) {
            inbox().subscriptionRefused(filter, RabbitMqTopics.refusal(link.prefix + filter));
        } else {
            subscriptions.add(filter, active);
            connections.subscribing();
        }
    }

    @Override
    public void unsubscribe(String filter) {
        subscriptions.remove(filter);
    }

    @Override
    public void abandon(String filter) {
        if (!persistent) {
            subscriptions.remove(filter);
        }
    }

    @Override
    public void publish(String topic, byte[] envelope, boolean retained, Consumer<Outcome> done) {
        String atBroker = link.prefix + topic;
        Connection connection = connections.link().current();
        if (link.cannotCarry(atBroker)) {
            done.accept(Outcome.refused(RabbitMqTopics.refusal(atBroker)));
        } else if (connection == null) {
            done.accept(Outcome.NOT_SENT);
        } else {
            connection.publish(atBroker, envelope, qos, retained, new Completion() {
                @Override
                public void completed(boolean agreed) {
                    done.accept(agreed ? Outcome.DELIVERED : Outcome.LOST);
                }

                @Override
                public void refused(PrisecException failure) {
                    done.accept(Outcome.refused(failure));
                }
            });
        }
    }

    @Override
    public void close() {
        connections.close();
    }
}
