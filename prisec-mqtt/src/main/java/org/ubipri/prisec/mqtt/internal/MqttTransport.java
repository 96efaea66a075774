package org.ubipri.prisec.mqtt.internal;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.RabbitMqTopics;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.mqtt.spi.connection.Will;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.transport.Transport;
import org.ubipri.prisec.spi.transport.Transport.Outcome;
import org.ubipri.prisec.spi.transport.TransportListener;

/** Carries a client's bytes on connections of its own. */
public final class MqttTransport implements Transport {
    /** Hears what a client keeps from its application. */
    public interface Watcher {
        /** An empty payload arrived. Called in order with the client's handlers, on their thread. */
        default void cleared(String topic) {}

        /** It must not block. */
        default void reconnected() {}

        /** The broker has been given the will, and may have published the one before. It must not block. */
        default void willLeft() {}
    }

    private static final int SEND_WINDOW = 256;

    /** Leaves the link room beside a full window of publications. */
    public static final int CONNECTION_WINDOW = 8 * SEND_WINDOW;

    private final GatewayLink link;
    private final BrokerSubscriptions subscriptions;
    private final Lines lines;
    private final boolean persistent;
    private final int qos;

    /** {@code session} names a persistent session. */
    public MqttTransport(GatewayLink link, @Nullable String session, int qos) {
        this.link = link;
        this.qos = qos;
        this.persistent = session != null;
        this.subscriptions = new BrokerSubscriptions(link.prefix, link::inbox);
        this.lines = link.endpoint.options().oneConnection()
                ? new SingleLine(link, subscriptions)
                : new SeparateLines(link, subscriptions, session);
    }

    @Override
    public void connect(TransportListener inbox) {
        link.start(inbox);
        lines.link().open();
    }

    /** Seals a will and leaves it with the broker. It needs a key, so the client must be running. */
    public void leave(Will clear) {
        lines.leave(clear);
    }

    /** Whether it is connected, with every subscription in place. */
    public boolean isUp() {
        return lines.link().current() != null && subscriptions.areInPlace();
    }

    public void watch(Watcher watcher) {
        link.watcher = watcher;
    }

    /** That of the client, once it has connected. */
    public TransportListener inbox() {
        return link.inbox();
    }

    @Override
    public @Nullable PrisecException trouble() {
        return lines.trouble();
    }

    @Override
    public int sendWindow() {
        return SEND_WINDOW;
    }

    @Override
    public void request(byte[] frame) {
        lines.expectReply();
        lines.link().publish(link.prefix + LinkTopics.up(link.device), frame, false, new Connection.Completion() {
            @Override
            public void completed(boolean agreed) {}

            @Override
            public void refused(PrisecException failure) {
                if (failure.reason() == Reason.DENIED) {
                    inbox().requestsRefused(
                                    new PrisecException(Reason.LOGIN_REFUSED, String.valueOf(failure.getMessage())));
                } else if (ReconnectingConnection.isRefusal(failure)) {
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
            lines.subscribing();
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
        Connection connection = lines.link().current();
        if (link.cannotCarry(atBroker)) {
            done.accept(Outcome.refused(RabbitMqTopics.refusal(atBroker)));
        } else if (connection == null) {
            done.accept(Outcome.NOT_SENT);
        } else {
            connection.publish(atBroker, envelope, qos, retained, new Connection.Completion() {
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
        lines.close();
    }
}
