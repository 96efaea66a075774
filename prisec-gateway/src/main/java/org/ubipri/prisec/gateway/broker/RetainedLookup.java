package org.ubipri.prisec.gateway.broker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.SubscribeMode;
import org.ubipri.prisec.spi.protocol.Envelope;

/** Asks an outside broker what it retains, one topic at a time, on a connection that opens at first use. Thread-safe. */
final class RetainedLookup implements BrokerLines.RetainedSource {
    private final Endpoint endpoint;
    private volatile @Nullable Connection connection;
    private volatile byte[] head = {};

    RetainedLookup(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    /** Blocks. The broker sends what it holds before it answers the next request, so that answer ends the wait. */
    @Override
    public synchronized byte[] head(String topic) {
        Connection asking = connection;
        if (asking == null || !asking.isOpen()) {
            asking = Connection.open(endpoint, new WithinBudget(this::receive));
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
            head = Arrays.copyOf(arrival.payload(), Math.min(Envelope.MAX_OVERHEAD_BYTES, arrival.payload().length));
        }
    }
}
