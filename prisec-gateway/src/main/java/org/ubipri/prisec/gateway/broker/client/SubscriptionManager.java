package org.ubipri.prisec.gateway.broker.client;

import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.broker.Broker;

/** Subscribes and unsubscribes at the broker, on the connections that its subclass chooses. Thread-safe. */
abstract class SubscriptionManager {
    /** Mosquitto disconnects a client for a topic or filter with more, and other devices' messages share the connection. */
    private static final int MAX_SLASHES = 200;

    private volatile boolean closed;

    static boolean isTooDeep(String topic) {
        return topic.length() > MAX_SLASHES
                && topic.chars().filter(c -> c == '/').count() > MAX_SLASHES;
    }

    final Broker.DurableSubscription subscribe(LocalSubscriber subscriber) {
        if (isTooDeep(subscriber.filter().toString())) {
            throw new PrisecException(Reason.TOO_LARGE, "the filter has more than " + MAX_SLASHES + " slashes");
        }
        SubscriberConnection connection;
        Broker.DurableSubscription subscription;
        synchronized (this) {
            if (closed) {
                throw new PrisecException(Reason.CLOSED, "the broker has been closed");
            }
            connection = connectionFor(subscriber);
            subscription = join(connection, subscriber);
        }
        try {
            // Even to a filter that is in place, since that is how the broker is asked for retained messages.
            connection.subscribe(subscriber);
            return subscription;
        } catch (PrisecException e) {
            subscription.close();
            throw e;
        }
    }

    final synchronized Broker.DurableSubscription resume(String session, LocalSubscriber subscriber) {
        return join(connectionOf(session), subscriber);
    }

    /** Sessions stay at the broker. */
    final synchronized void close() {
        closed = true;
        release();
    }

    final boolean isClosed() {
        return closed;
    }

    abstract void connectResumed();

    abstract boolean isUp();

    /** Under this object's lock, as are {@link #connectionOf}, {@link #add} and {@link #release}. */
    abstract SubscriberConnection connectionFor(LocalSubscriber subscriber);

    /** For a subscriber of an earlier start. */
    abstract SubscriberConnection connectionOf(String session);

    void add(SubscriberConnection connection, LocalSubscriber subscriber) {
        connection.add(subscriber);
    }

    abstract void remove(SubscriberConnection connection, LocalSubscriber subscriber);

    abstract void release();

    private Broker.DurableSubscription join(SubscriberConnection connection, LocalSubscriber subscriber) {
        add(connection, subscriber);
        return new Broker.DurableSubscription() {
            @Override
            public String session() {
                return connection.session();
            }

            @Override
            public void close() {
                remove(connection, subscriber);
            }
        };
    }
}
