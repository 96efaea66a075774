package org.ubipri.prisec.mqtt.internal;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.internal.LinkTopics;
import org.ubipri.prisec.client.internal.Inbox;
import org.ubipri.prisec.client.internal.Transport;
import org.ubipri.prisec.client.internal.Transport.Outcome;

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

    private final Link link;
    private final Subscriptions subscriptions;
    private final Lines lines;
    private final boolean persistent;
    private final int qos;

    /** {@code session} names a persistent session. */
    MqttTransport(Link link, @Nullable String session, int qos) {
        this.link = link;
        this.qos = qos;
        this.persistent = session != null;
        this.subscriptions = new Subscriptions(link.prefix, link::inbox);
        this.lines = link.endpoint.options().oneConnection()
                ? new SingleLine(link, subscriptions)
                : new SeparateLines(link, subscriptions, session);
    }

    @Override
    public void connect(Inbox inbox) {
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
    public Inbox inbox() {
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
                } else if (Line.isRefusal(failure)) {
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
            inbox().subscriptionRefused(filter, Dots.refusal(link.prefix + filter));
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
            done.accept(Outcome.refused(Dots.refusal(atBroker)));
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
