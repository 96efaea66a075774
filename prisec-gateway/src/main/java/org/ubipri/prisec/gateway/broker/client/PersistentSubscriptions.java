package org.ubipri.prisec.gateway.broker.client;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** Durable subscriptions, whose refusals are also logged for the operator. Thread-safe. */
public final class PersistentSubscriptions implements Broker.DurableSubscriptions {
    private final SubscriptionManager manager;
    private final Consumer<TopicFilter> check;
    private final RefusalLog refusals = new RefusalLog();

    /** {@code check} throws for a filter that the broker cannot serve. */
    PersistentSubscriptions(SubscriptionManager manager, Consumer<TopicFilter> check) {
        this.manager = manager;
        this.check = check;
    }

    /** {@code endpoint} is asked for each connection, since the login changes when the broker restarts. */
    public static Broker.DurableSubscriptions onEmbedded(Supplier<Endpoint> endpoint) {
        return new PersistentSubscriptions(
                new PooledSubscriptions(PersistentConnector.ofEmbedded(endpoint)), filter -> {});
    }

    @Override
    public Broker.DurableSubscription subscribe(TopicFilter filter, Broker.Receiver receiver) {
        try {
            check.accept(filter);
            return manager.subscribe(new LocalSubscriber("", filter, receiver));
        } catch (PrisecException e) {
            throw refusals.note(e);
        }
    }

    @Override
    public Broker.DurableSubscription resume(String session, TopicFilter filter, Broker.Receiver receiver) {
        return manager.resume(session, new LocalSubscriber("", filter, receiver));
    }

    @Override
    public void connect() {
        manager.connectResumed();
    }

    @Override
    public void close() {
        manager.close();
    }
}
