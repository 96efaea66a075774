package org.ubipri.prisec.mqtt.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.internal.Inbox;
import org.ubipri.prisec.mqtt.internal.Connection.Arrival;

/** A client's second connection, which has its subscriptions and its will. */
final class Subscriptions {

    private final Endpoint endpoint;
    private final String prefix;
    private final @Nullable String session;
    private final Supplier<Inbox> inbox;
    private final Consumer<String> cleared;
    private final Line line;
    private final Map<String, Wish> wishes = new HashMap<>();
    private final List<String> unwanted = new ArrayList<>();
    private @Nullable Connection connection;
    private volatile @Nullable Will will;

    private static final class Wish {
        final String filter;
        final List<Runnable> waiting = new ArrayList<>();
        boolean asked;
        boolean inPlace;

        Wish(String filter) {
            this.filter = filter;
        }
    }

    Subscriptions(
            Endpoint endpoint,
            String prefix,
            @Nullable String session,
            Supplier<Inbox> inbox,
            Consumer<String> cleared) {
        this.endpoint = endpoint;
        this.prefix = prefix;
        this.session = session;
        this.inbox = inbox;
        this.cleared = cleared;
        this.line = new Line(this::dial, this::connected);
    }

    void openWith(Will newWill) {
        will = newWill;
        line.open();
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

    synchronized boolean areInPlace() {
        boolean inPlace = wishes.isEmpty() || (connection != null && connection.isOpen());
        for (Wish wish : wishes.values()) {
            inPlace &= wish.inPlace;
        }
        return inPlace;
    }

    void close() {
        line.close();
    }

    private Connection dial() {
        return Connection.open(endpoint, session, sealWill(), this::receive);
    }

    private @Nullable Will sealWill() {
        Will clear = will;
        if (clear == null) {
            return null;
        }
        try {
            return new Will(prefix + clear.topic(), inbox.get().sealWill(clear.topic(), clear.payload()));
        } catch (PrisecException e) {
            synchronized (this) {
                if (connection == null || e.reason() == Reason.UNREACHABLE || e.reason() == Reason.BUSY) {
                    throw e;
                }
            }
            // A device that has lost the right to write its will may still have the right to read.
            return null;
        }
    }

    private void connected(Connection fresh) {
        List<Runnable> active = new ArrayList<>();
        synchronized (this) {
            connection = fresh;
            for (String filter : new ArrayList<>(unwanted)) {
                withdraw(filter);
            }
            for (Wish wish : wishes.values()) {
                wish.asked = false;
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
            if (!agreed) {
                return;
            }
            wish.inPlace = true;
            active = new ArrayList<>(wish.waiting);
            wish.waiting.clear();
        }
        runAll(active);
    }

    private void receive(Arrival arrival) throws InterruptedException {
        if (!arrival.topic().startsWith(prefix)) {
            arrival.acknowledge().run();
            return;
        }
        String topic = arrival.topic().substring(prefix.length());
        inbox.get().message(topic, arrival.payload(), () -> {
            if (arrival.payload().length == 0) {
                cleared.accept(topic);
            }
            arrival.acknowledge().run();
        });
    }

    private static void runAll(List<Runnable> actions) {
        for (Runnable action : actions) {
            action.run();
        }
    }
}
