package org.ubipri.prisec.mqtt.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.OverflowNotice;
import org.ubipri.prisec.spi.transport.TransportListener;

/** Keeps a client's filters subscribed on one connection after another, and tells it of the gaps. Thread-safe. */
final class BrokerSubscriptions {
    private static final int MOST_EARLY_NOTICES = 1024;

    private final String prefix;
    private final Supplier<TransportListener> inbox;
    private final Map<String, Wish> wishes = new HashMap<>();
    private final List<String> unwanted = new ArrayList<>();

    /** Filters of a persistent session that overflowed, and that this program has yet to subscribe to. */
    private final Set<String> overflowed = new HashSet<>();

    private @Nullable Connection connection;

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

    BrokerSubscriptions(String prefix, Supplier<TransportListener> inbox) {
        this.prefix = prefix;
        this.inbox = inbox;
    }

    void add(String filter, Runnable active) {
        synchronized (this) {
            Wish wish = wishes.get(filter);
            if (wish == null) {
                wish = new Wish(filter);
                wish.interrupted = overflowed.remove(filter);
                wishes.put(filter, wish);
                unwanted.remove(filter);
            }
            if (!wish.inPlace || connection == null || !connection.isOpen()) {
                wish.waiting.add(active);
                ask(wish);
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

    synchronized void withdrawAll() {
        wishes.keySet().forEach(this::withdraw);
    }

    synchronized boolean isEmpty() {
        return wishes.isEmpty();
    }

    synchronized boolean areInPlace() {
        boolean inPlace = wishes.isEmpty() || (connection != null && connection.isOpen());
        for (Wish wish : wishes.values()) {
            inPlace &= wish.inPlace;
        }
        return inPlace;
    }

    void connected(Connection fresh, boolean resumed) {
        List<Runnable> active = new ArrayList<>();
        synchronized (this) {
            connection = fresh;
            for (String filter : new ArrayList<>(unwanted)) {
                withdraw(filter);
            }
            for (Wish wish : wishes.values()) {
                wish.asked = false;
                wish.interrupted |= wish.inPlace && !resumed;
                wish.inPlace &= resumed;
                if (wish.inPlace) {
                    // A broker that crashed may have resumed an earlier copy of the session.
                    subscribe(fresh, wish);
                    active.addAll(wish.waiting);
                    wish.waiting.clear();
                }
                ask(wish);
            }
        }
        active.forEach(Runnable::run);
    }

    private void ask(Wish wish) {
        if (connection != null && !wish.asked && !wish.inPlace) {
            wish.asked = true;
            subscribe(connection, wish);
        }
    }

    private void subscribe(Connection asked, Wish wish) {
        asked.subscribe(prefix + wish.filter, new Connection.Completion() {
            @Override
            public void completed(boolean agreed) {
                answered(asked, wish, agreed);
            }

            @Override
            public void refused(PrisecException failure) {
                synchronized (BrokerSubscriptions.this) {
                    wish.asked = false;
                    wish.waiting.clear();
                    wish.interrupted |= wish.inPlace;
                    wish.inPlace = false;
                }
                inbox.get().subscriptionRefused(wish.filter, failure);
            }
        });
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
        active.forEach(Runnable::run);
    }

    /** For a connection that cannot be had until an operator has mended something. */
    synchronized void refuseAll(PrisecException failure) {
        for (Wish wish : wishes.values()) {
            wish.waiting.clear();
            inbox.get().subscriptionRefused(wish.filter, failure);
        }
    }

    /** Whoever else has the session gets some of its messages. */
    synchronized void reportTakeover() {
        wishes.keySet().forEach(inbox.get()::takenOver);
    }

    /** The session has one queue, so the messages may have been of any filter. */
    synchronized void reportOverflow(OptionalLong dropped) {
        for (String filter : wishes.keySet()) {
            inbox.get().missed(filter, wishes.size() == 1 ? dropped : OptionalLong.empty());
        }
    }

    /** Returns whether this message on the link's down topic was an {@link OverflowNotice}. */
    synchronized boolean takeNotice(byte[] payload) {
        String subscribed = OverflowNotice.filterIn(payload);
        if (subscribed == null || !subscribed.startsWith(prefix)) {
            return false;
        }
        String filter = subscribed.substring(prefix.length());
        if (wishes.containsKey(filter)) {
            inbox.get().missed(filter, OptionalLong.empty());
        } else if (overflowed.size() < MOST_EARLY_NOTICES) {
            overflowed.add(filter);
        }
        return true;
    }

    /** Has the gateway send a reply on the link. */
    synchronized void causeReply() {
        if (!wishes.isEmpty()) {
            inbox.get().listenAgain(wishes.keySet().iterator().next());
        }
    }

    /**
     * An overflow shows only in the next delivery, which may be long in coming. The one message that every reader can
     * cause and receive is a reply on its link.
     */
    synchronized void probe(String replies) {
        if (connection != null && !wishes.isEmpty()) {
            unwanted.remove(replies);
            unwanted.add(replies);
            connection.subscribe(prefix + replies, agreed -> causeReply());
        }
    }

    synchronized void endProbe(String replies) {
        if (unwanted.contains(replies)) {
            withdraw(replies);
        }
    }
}
