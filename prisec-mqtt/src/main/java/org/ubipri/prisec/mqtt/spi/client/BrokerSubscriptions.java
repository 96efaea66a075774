package org.ubipri.prisec.mqtt.spi.client;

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
import org.ubipri.prisec.mqtt.spi.connection.Completion;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.OverflowNotice;
import org.ubipri.prisec.spi.transport.TransportListener;

/** Keeps a client's filters subscribed on one connection after another, and tells it of the gaps. Thread-safe. */
final class BrokerSubscriptions {
    private static final int MOST_EARLY_NOTICES = 1024;

    private final String prefix;
    private final Supplier<TransportListener> inbox;
    private final Map<String, FilterState> filters = new HashMap<>();
    private final List<String> unwanted = new ArrayList<>();

    /** Filters of a persistent session that overflowed, and that this program has yet to subscribe to. */
    private final Set<String> overflowed = new HashSet<>();

    private @Nullable Connection connection;

    private static final class FilterState {
        final String filter;
        final List<Runnable> waiting = new ArrayList<>();
        boolean asked;
        boolean inPlace;

        /** Whether it was in place in a session that is gone, and the application has yet to hear of that. */
        boolean interrupted;

        FilterState(String filter) {
            this.filter = filter;
        }
    }

    BrokerSubscriptions(String prefix, Supplier<TransportListener> inbox) {
        this.prefix = prefix;
        this.inbox = inbox;
    }

    void add(String filter, Runnable active) {
        synchronized (this) {
            FilterState state = filters.get(filter);
            if (state == null) {
                state = new FilterState(filter);
                state.interrupted = overflowed.remove(filter);
                filters.put(filter, state);
                unwanted.remove(filter);
            }
            if (!state.inPlace || connection == null || !connection.isOpen()) {
                state.waiting.add(active);
                ask(state);
                return;
            }
        }
        active.run();
    }

    synchronized void remove(String filter) {
        if (filters.remove(filter) != null) {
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
        filters.keySet().forEach(this::withdraw);
    }

    synchronized boolean isEmpty() {
        return filters.isEmpty();
    }

    synchronized boolean areInPlace() {
        boolean inPlace = filters.isEmpty() || (connection != null && connection.isOpen());
        for (FilterState state : filters.values()) {
            inPlace &= state.inPlace;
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
            for (FilterState state : filters.values()) {
                state.asked = false;
                state.interrupted |= state.inPlace && !resumed;
                state.inPlace &= resumed;
                if (state.inPlace) {
                    // A broker that crashed may have resumed an earlier copy of the session.
                    subscribe(fresh, state);
                    active.addAll(state.waiting);
                    state.waiting.clear();
                }
                ask(state);
            }
        }
        active.forEach(Runnable::run);
    }

    private void ask(FilterState state) {
        if (connection != null && !state.asked && !state.inPlace) {
            state.asked = true;
            subscribe(connection, state);
        }
    }

    private void subscribe(Connection asked, FilterState state) {
        asked.subscribe(prefix + state.filter, new Completion() {
            @Override
            public void completed(boolean agreed) {
                answered(asked, state, agreed);
            }

            @Override
            public void refused(PrisecException failure) {
                synchronized (BrokerSubscriptions.this) {
                    state.asked = false;
                    state.waiting.clear();
                    state.interrupted |= state.inPlace;
                    state.inPlace = false;
                }
                inbox.get().subscriptionRefused(state.filter, failure);
            }
        });
    }

    @SuppressWarnings("ReferenceEquality")
    private void answered(Connection asked, FilterState state, boolean agreed) {
        List<Runnable> active;
        synchronized (this) {
            if (asked != connection) {
                return;
            }
            state.asked = false;
            // Not before, so that what the application then does about the gap falls into none.
            if (state.interrupted && (agreed || asked.isOpen())) {
                state.interrupted = false;
                inbox.get().missed(state.filter, OptionalLong.empty());
            }
            if (!agreed) {
                return;
            }
            state.inPlace = true;
            active = new ArrayList<>(state.waiting);
            state.waiting.clear();
        }
        active.forEach(Runnable::run);
    }

    /** For a connection that cannot be had until an operator has changed something. */
    synchronized void refuseAll(PrisecException failure) {
        for (FilterState state : filters.values()) {
            state.waiting.clear();
            inbox.get().subscriptionRefused(state.filter, failure);
        }
    }

    /** Whoever else has the session gets some of its messages. */
    synchronized void reportTakeover() {
        filters.keySet().forEach(inbox.get()::takenOver);
    }

    /** The session has one queue, so the messages may have been of any filter. */
    synchronized void reportOverflow(OptionalLong dropped) {
        for (String filter : filters.keySet()) {
            inbox.get().missed(filter, filters.size() == 1 ? dropped : OptionalLong.empty());
        }
    }

    /** Returns whether this message on the link's down topic was an {@link OverflowNotice}. */
    synchronized boolean takeNotice(byte[] payload) {
        String subscribed = OverflowNotice.filterIn(payload);
        if (subscribed == null || !subscribed.startsWith(prefix)) {
            return false;
        }
        String filter = subscribed.substring(prefix.length());
        if (filters.containsKey(filter)) {
            inbox.get().missed(filter, OptionalLong.empty());
        } else if (overflowed.size() < MOST_EARLY_NOTICES) {
            overflowed.add(filter);
        }
        return true;
    }

    /** Has the gateway send a reply on the link. */
    synchronized void causeReply() {
        if (!filters.isEmpty()) {
            inbox.get().listenAgain(filters.keySet().iterator().next());
        }
    }

    /**
     * An overflow shows only in the next delivery, which may be long in coming. The one message that every reader can
     * cause and receive is a reply on its link.
     */
    synchronized void probe(String replies) {
        if (connection != null && !filters.isEmpty()) {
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
