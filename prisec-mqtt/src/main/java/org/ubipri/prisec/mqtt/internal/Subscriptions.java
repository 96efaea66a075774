package org.ubipri.prisec.mqtt.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.internal.LinkTopics;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.internal.Inbox;
import org.ubipri.prisec.mqtt.internal.Connection.Arrival;

/**
 * A client's second connection, which has its subscriptions. Without a named session it has one for this run, wherever
 * the broker will end that by itself after the client has vanished.
 */
final class Subscriptions {
    private static final Logger LOG = Logger.getLogger(PrisecClient.class.getName());

    private final Endpoint endpoint;
    private final String prefix;
    private final @Nullable String name;
    private final BrokerSession run = BrokerSession.ofRun();
    private final Supplier<Inbox> inbox;
    private final BooleanSupplier embedded;
    private final Consumer<String> cleared;
    private final String replies;
    private final BurstWatch bursts = new BurstWatch(this::probe);
    private final Line line;
    private final Map<String, Wish> wishes = new HashMap<>();
    private final List<String> unwanted = new ArrayList<>();
    private @Nullable Connection connection;
    private volatile DeliveryWindow window = new DeliveryWindow(0);

    private static final class Wish {
        final String filter;
        final List<Runnable> waiting = new ArrayList<>();
        boolean asked;
        boolean inPlace;

        /** Whether it was in place in a session that is gone, and the application has yet to hear of that. */
        boolean interrupted;

        Wish(String filter) {
            this.filter = filter;
        }
    }

    /** {@code name} is the client id of a persistent session. {@code embedded} tells if the broker is the gateway's. */
    Subscriptions(
            Endpoint endpoint,
            String prefix,
            String device,
            @Nullable String name,
            Supplier<Inbox> inbox,
            BooleanSupplier embedded,
            Consumer<String> cleared) {
        this.endpoint = endpoint;
        this.prefix = prefix;
        this.replies = LinkTopics.down(device);
        this.name = name;
        this.inbox = inbox;
        this.embedded = embedded;
        this.cleared = cleared;
        this.line = new Line(this::dial, this::connected);
    }

    void add(String filter, Runnable active) {
        synchronized (this) {
            Wish wish = wishes.get(filter);
            if (wish == null) {
                wish = new Wish(filter);
                wishes.put(filter, wish);
                unwanted.remove(filter);
            }
            if (!wish.inPlace || line.current() == null) {
                wish.waiting.add(active);
                ask(wish);
                line.openInBackground();
                return;
            }
        }
        active.run();
    }

    synchronized void remove(String filter) {
        if (wishes.remove(filter) != null) {
            unwanted.add(filter);
            withdraw(filter);
        }
    }

    /** A filter stays unwanted until the broker agrees, or a persistent session would keep it for ever. */
    private void withdraw(String filter) {
        if (connection != null) {
            connection.unsubscribe(prefix + filter, agreed -> {
                synchronized (this) {
                    if (agreed) {
                        unwanted.remove(filter);
                    }
                }
            });
        }
    }

    boolean arePersistent() {
        return name != null;
    }

    synchronized boolean areInPlace() {
        boolean inPlace = wishes.isEmpty() || (connection != null && connection.isOpen());
        for (Wish wish : wishes.values()) {
            inPlace &= wish.inPlace;
        }
        return inPlace;
    }

    void close() {
        window.close();
        endProbe();
        line.close(name == null ? this::endRun : Connection::close);
    }

    /** MQTT 3.1.1 cannot end a session with its goodbye, but one without subscriptions collects nothing. */
    private void endRun(Connection last) {
        synchronized (this) {
            wishes.keySet().forEach(this::withdraw);
        }
        last.closeAndEndSession();
    }

    private Connection dial() {
        window.close();
        DeliveryWindow fresh = new DeliveryWindow(embedded.getAsBoolean() ? DeliveryWindow.EMBEDDED_SIZE : 0);
        window = fresh;
        if (name != null) {
            bursts.expectRest();
        }
        return Connection.openSession(endpoint, session(), null, arrival -> receive(arrival, fresh));
    }

    private BrokerSession session() {
        if (name != null) {
            return BrokerSession.named(name);
        }
        return endpoint.address().mqtt5() || embedded.getAsBoolean() ? run : BrokerSession.clean();
    }

    private void connected(Connection fresh) {
        List<Runnable> active = new ArrayList<>();
        synchronized (this) {
            if (connection == null && name != null && !fresh.resumed()) {
                LOG.info("the broker has no session " + name + ", so it starts now and has no earlier messages");
            }
            connection = fresh;
            for (String filter : new ArrayList<>(unwanted)) {
                withdraw(filter);
            }
            for (Wish wish : wishes.values()) {
                wish.asked = false;
                wish.interrupted |= wish.inPlace && !fresh.resumed();
                wish.inPlace &= fresh.resumed();
                if (wish.inPlace) {
                    // A broker that crashed may have resumed an earlier copy of the session.
                    fresh.subscribe(prefix + wish.filter, agreed -> {});
                    active.addAll(wish.waiting);
                    wish.waiting.clear();
                }
                ask(wish);
            }
        }
        runAll(active);
    }

    private void ask(Wish wish) {
        Connection asked = connection;
        if (asked != null && !wish.asked && !wish.inPlace) {
            wish.asked = true;
            asked.subscribe(prefix + wish.filter, agreed -> answered(asked, wish, agreed));
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void answered(Connection asked, Wish wish, boolean agreed) {
        List<Runnable> active;
        synchronized (this) {
            if (asked != connection) {
                return;
            }
            wish.asked = false;
            // Not before, so that what the application then does about the gap falls into none.
            if (wish.interrupted && (agreed || asked.isOpen())) {
                wish.interrupted = false;
                inbox.get().missed(wish.filter, OptionalLong.empty());
            }
            if (!agreed) {
                return;
            }
            wish.inPlace = true;
            active = new ArrayList<>(wish.waiting);
            wish.waiting.clear();
        }
        runAll(active);
    }

    private void receive(Arrival arrival, DeliveryWindow deliveries) throws InterruptedException {
        if (!embedded.getAsBoolean()) {
            bursts.onDelivery();
            if (arrival.skipped() > 0) {
                reportOverflow(arrival.skipped());
            }
        }
        if (!arrival.topic().startsWith(prefix)) {
            arrival.acknowledge().run();
            return;
        }
        String topic = arrival.topic().substring(prefix.length());
        if (topic.equals(replies)) {
            endProbe();
        }
        Runnable handled = arrival.payload().length == 0 ? () -> cleared.accept(topic) : () -> {};
        if (name != null) {
            inbox.get().keptMessage(topic, arrival.payload(), deliveries.add(topic, handled, arrival.acknowledge()));
        } else {
            inbox.get().message(topic, arrival.payload(), () -> {
                handled.run();
                arrival.acknowledge().run();
            });
        }
    }

    /**
     * An overflow shows only in the next delivery, which may be long in coming. The one message that every reader can
     * cause and receive is a reply on its link.
     */
    private synchronized void probe() {
        if (connection == null || wishes.isEmpty()) {
            return;
        }
        String filter = wishes.keySet().iterator().next();
        unwanted.remove(replies);
        unwanted.add(replies);
        connection.subscribe(prefix + replies, agreed -> inbox.get().listenAgain(filter));
    }

    private synchronized void endProbe() {
        if (unwanted.contains(replies)) {
            withdraw(replies);
        }
    }

    /** The session has one queue, so the messages may have been of any filter. */
    private synchronized void reportOverflow(int dropped) {
        for (String filter : wishes.keySet()) {
            inbox.get().missed(filter, wishes.size() == 1 ? OptionalLong.of(dropped) : OptionalLong.empty());
        }
    }

    private static void runAll(List<Runnable> actions) {
        for (Runnable action : actions) {
            action.run();
        }
    }
}
