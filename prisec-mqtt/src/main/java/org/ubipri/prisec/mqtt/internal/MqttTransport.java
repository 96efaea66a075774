package org.ubipri.prisec.mqtt.internal;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.internal.LinkTopics;
import org.ubipri.prisec.client.internal.Inbox;
import org.ubipri.prisec.client.internal.Transport;
import org.ubipri.prisec.client.internal.Transport.Outcome;

/**
 * Carries a client's bytes on two connections. The link and publications use one; subscriptions have the other, so a
 * key never waits behind the messages that need it. A will has a third.
 */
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

    private final Endpoint endpoint;
    private final String device;
    private final String prefix;
    private final int qos;
    private final Line link;
    private final Subscriptions subscriptions;
    private final AtomicBoolean connectedBefore = new AtomicBoolean();
    private volatile boolean embedded;
    private volatile @Nullable WillKeeper will;
    private volatile @Nullable Inbox inbox;
    private volatile Watcher watcher = new Watcher() {};

    /** {@code prefix} goes before every topic at the broker. {@code session} names a persistent session. */
    public MqttTransport(Endpoint endpoint, String device, String prefix, @Nullable String session, int qos) {
        this.endpoint = endpoint;
        this.device = device;
        this.prefix = prefix;
        this.qos = qos;
        this.link = new Line(this::dialLink, connection -> linkConnected());
        this.subscriptions = new Subscriptions(
                endpoint,
                prefix,
                device,
                session == null ? null : "prisec:" + device + ":" + session,
                this::inbox,
                () -> embedded,
                topic -> watcher.cleared(topic));
    }

    @Override
    public void connect(Inbox newInbox) {
        inbox = newInbox;
        link.open();
    }

    /** Seals a will and leaves it with the broker. It needs a key, so the client must be running. */
    public void leave(Will clear) {
        WillKeeper keeper = new WillKeeper(endpoint, prefix, clear, inbox(), () -> watcher.willLeft());
        will = keeper;
        keeper.open();
    }

    /** Whether it is connected, with every subscription in place. */
    public boolean isUp() {
        return link.current() != null && subscriptions.areInPlace();
    }

    public void watch(Watcher newWatcher) {
        watcher = newWatcher;
    }

    /** That of the client, once it has connected. */
    public Inbox inbox() {
        return requireNonNull(inbox);
    }

    private Connection dialLink() {
        Connection connection = logIn();
        embedded = connection.resumed();
        return connection.subscribedOrClosed(prefix + LinkTopics.down(device));
    }

    private Connection logIn() {
        try {
            return Connection.openSession(endpoint, BrokerSession.ofLink(), null, arrival -> {
                arrival.acknowledge().run();
                inbox().linkFrame(arrival.payload());
            });
        } catch (PrisecException e) {
            if (e.reason() == Reason.LOGIN_REFUSED) {
                inbox().loginRefused();
            }
            throw e;
        }
    }

    private void linkConnected() {
        if (connectedBefore.getAndSet(true)) {
            inbox().reconnected();
            watcher.reconnected();
        }
    }

    @Override
    public int sendWindow() {
        return SEND_WINDOW;
    }

    @Override
    public void request(byte[] frame) {
        link.publish(prefix + LinkTopics.up(device), frame, false, agreed -> {});
    }

    @Override
    public void listen(String filter, byte[] frame) {
        request(frame);
    }

    @Override
    public void subscribe(String filter, Runnable active) {
        subscriptions.add(filter, active);
    }

    @Override
    public void unsubscribe(String filter) {
        subscriptions.remove(filter);
    }

    @Override
    public void abandon(String filter) {
        if (!subscriptions.arePersistent()) {
            subscriptions.remove(filter);
        }
    }

    @Override
    public void publish(String topic, byte[] envelope, boolean retained, Consumer<Outcome> done) {
        Connection connection = link.current();
        if (connection == null) {
            done.accept(Outcome.NOT_SENT);
            return;
        }
        connection.publish(prefix + topic, envelope, qos, retained, new Connection.Completion() {
            @Override
            public void completed(boolean agreed) {
                done.accept(agreed ? Outcome.DELIVERED : Outcome.LOST);
            }

            @Override
            public void refused(boolean tooLarge) {
                done.accept(tooLarge ? Outcome.TOO_LARGE : Outcome.FORBIDDEN);
            }
        });
    }

    @Override
    public void close() {
        WillKeeper keeper = will;
        if (keeper != null) {
            keeper.close();
        }
        subscriptions.close();
        link.close();
    }
}
