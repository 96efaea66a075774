package org.ubipri.prisec.gateway.broker.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.SubscribeMode;

/** Finds a retained value by subscribing to its topic and unsubscribing again, on a connection that opens at first use. */
final class UnsubscribeLookup implements RetainedLookup {
    private final Endpoint endpoint;
    private volatile @Nullable Connection connection;
    private volatile byte[] head = {};

    UnsubscribeLookup(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    /** Blocks. The broker sends what it holds before it answers the next request, so that answer ends the wait. */
    @Override
    public synchronized byte[] head(String topic) {
        Connection asking = connection;
        if (asking == null || !asking.isOpen()) {
            asking = Connection.open(endpoint, new BudgetedReceiver(this::receive));
            connection = asking;
        }
        head = new byte[0];
        try {
            asking.subscribeAndWait(topic, SubscribeMode.QOS_0);
            CompletableFuture<Boolean> answered = new CompletableFuture<>();
            asking.unsubscribe(topic, answered::complete);
            if (!answered.completeOnTimeout(false, endpoint.timeout().toMillis(), MILLISECONDS)
                    .join()) {
                throw new PrisecException(Reason.UNREACHABLE, "the broker did not say what it retains");
            }
            return head;
        } catch (PrisecException e) {
            asking.close();
            throw e;
        }
    }

    @Override
    public void close() {
        Connection last = connection;
        if (last != null) {
            last.close();
        }
    }

    private void receive(Connection.Arrival arrival) {
        if (arrival.retained()) {
            head = RetainedLookup.headOf(arrival.payload());
        }
    }
}
