package org.ubipri.prisec.gateway.broker.client;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Spreads subscriptions over as few connections as their filters allow, and closes a connection with its last one. */
final class PooledSubscriptions extends SubscriptionManager {
    private final Connector connector;
    private final List<SubscriberConnection> connections = new CopyOnWriteArrayList<>();

    PooledSubscriptions(Connector connector) {
        this.connector = connector;
    }

    @Override
    void connectResumed() {
        connections.forEach(SubscriberConnection::connectOrKeepTrying);
    }

    @Override
    boolean isUp() {
        return connections.stream().allMatch(SubscriberConnection::isUp);
    }

    @Override
    SubscriberConnection connectionFor(LocalSubscriber subscriber) {
        return connections.stream()
                .filter(connection -> connection.carries(subscriber.subscription()))
                .findFirst()
                .or(() -> connections.stream()
                        .filter(connection -> connection.hasRoomFor(subscriber.filter()))
                        .findFirst())
                .orElseGet(() -> keep(SubscriberConnection.open(connector)));
    }

    @Override
    SubscriberConnection connectionOf(String session) {
        return connections.stream()
                .filter(known -> known.session().equals(session))
                .findFirst()
                .orElseGet(() -> keep(SubscriberConnection.resumed(connector, session)));
    }

    @Override
    void remove(SubscriberConnection connection, LocalSubscriber subscriber) {
        boolean wasLast;
        synchronized (this) {
            connection.remove(subscriber);
            wasLast = !isClosed() && connection.isEmpty() && connections.remove(connection);
        }
        if (wasLast) {
            connection.close();
            connector.endSession(connection.session());
        }
    }

    @Override
    void release() {
        connections.forEach(SubscriberConnection::close);
    }

    private SubscriberConnection keep(SubscriberConnection connection) {
        connections.add(connection);
        return connection;
    }
}
