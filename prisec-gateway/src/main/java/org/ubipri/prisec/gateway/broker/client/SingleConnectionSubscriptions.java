package org.ubipri.prisec.gateway.broker.client;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Makes all its subscriptions on a connection that it does not own, and leaves that open. */
final class SingleConnectionSubscriptions extends SubscriptionManager {
    private final SubscriberConnection shared;
    private final List<LocalSubscriber> subscribers = new CopyOnWriteArrayList<>();

    SingleConnectionSubscriptions(SubscriberConnection shared) {
        this.shared = shared;
    }

    @Override
    void connectResumed() {
        subscribers.forEach(shared::subscribeAfterGap);
    }

    @Override
    boolean isUp() {
        return shared.isUp();
    }

    @Override
    SubscriberConnection connectionFor(LocalSubscriber subscriber) {
        return shared;
    }

    @Override
    SubscriberConnection connectionOf(String session) {
        return shared;
    }

    @Override
    void add(SubscriberConnection connection, LocalSubscriber subscriber) {
        super.add(connection, subscriber);
        subscribers.add(subscriber);
    }

    @Override
    synchronized void remove(SubscriberConnection connection, LocalSubscriber subscriber) {
        connection.remove(subscriber);
        subscribers.remove(subscriber);
    }

    @Override
    void release() {
        subscribers.forEach(subscriber -> remove(shared, subscriber));
    }
}
