package org.ubipri.prisec.gateway.broker.client;

import java.util.function.Supplier;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.mqtt.spi.connection.TakeoverDetector;

/**
 * The gateway's connections to a broker, by what they carry. Link requests and replies have their own, so that a busy
 * topic delays no key, unless the broker allows only one connection.
 */
record BrokerConnections(
        ReconnectingConnection publisher,
        ReconnectingConnection linkPublisher,
        SubscriptionManager subscriptions,
        SubscriptionManager linkSubscriptions,
        Supplier<SubscriptionManager> durableSubscriptions,
        RetainedLookup retained) {

    /** For a broker that allows several connections, and sends retained messages before its next answer. */
    static BrokerConnections toConformingBroker(Endpoint endpoint) {
        return separate(endpoint, true, new UnsubscribeLookup(endpoint));
    }

    /** {@code echoes} says whether the gateway can send messages to itself. */
    static BrokerConnections of(Endpoint endpoint, boolean echoes) {
        if (endpoint.options().oneConnection()) {
            return single(endpoint, echoes);
        }
        if (TakeoverDetector.secondEndsFirst(endpoint)) {
            throw TakeoverDetector.oneConnectionOnly(endpoint);
        }
        RetainedLookup retained = echoes
                ? new EchoLookup(endpoint.timeout(), () -> SubscriberConnection.open(Connector.clean(endpoint)))
                : new UnsubscribeLookup(endpoint);
        return separate(endpoint, echoes, retained);
    }

    private static BrokerConnections separate(Endpoint endpoint, boolean echoes, RetainedLookup retained) {
        BrokerConnections opening = new BrokerConnections(
                new ReconnectingConnection(() -> Connection.openMain(endpoint, arrival -> {}), connection -> {}),
                new ReconnectingConnection(() -> Connection.open(endpoint, arrival -> {}), connection -> {}),
                new PooledSubscriptions(Connector.clean(endpoint)),
                new PooledSubscriptions(Connector.forLinkRequests(endpoint)),
                () -> new PooledSubscriptions(PersistentConnector.ofOutside(endpoint, echoes)),
                retained);
        try {
            opening.publisher.open();
            opening.linkPublisher.open();
            return opening;
        } catch (PrisecException e) {
            opening.close();
            throw e;
        }
    }

    private static BrokerConnections single(Endpoint endpoint, boolean echoes) {
        if (!echoes) {
            throw EchoLookup.withoutEchoes(endpoint);
        }
        SubscriberConnection only = SubscriberConnection.open(new Connector.Single(endpoint));
        return new BrokerConnections(
                only.mqtt(),
                only.mqtt(),
                new SingleConnectionSubscriptions(only),
                new SingleConnectionSubscriptions(only),
                () -> new SingleConnectionSubscriptions(only),
                new EchoLookup(endpoint.timeout(), () -> only));
    }

    boolean isUp() {
        return publisher.current() != null
                && linkPublisher.current() != null
                && subscriptions.isUp()
                && linkSubscriptions.isUp();
    }

    void close() {
        retained.close();
        subscriptions.close();
        linkSubscriptions.close();
        linkPublisher.close();
        publisher.close();
    }
}
