package org.ubipri.prisec.gateway.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;

import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Connection.Arrival;
import org.ubipri.prisec.mqtt.spi.connection.DropDetector;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.connection.WatchedReceiver;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;

/** After acknowledgements out of order, Mosquitto 2.0.11 sends a new message ahead of its queue. Later versions may not. */
class OvertakenQueueTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int QUEUE = 200;

    @AutoClose
    private final Mosquitto mosquitto = Mosquitto.start("max_queued_messages " + QUEUE);

    @AutoClose
    private final Broker writer = Brokers.connect(mosquitto.url());

    private final List<Arrival> arrivals = new CopyOnWriteArrayList<>();
    private final List<OptionalLong> reports = new CopyOnWriteArrayList<>();
    private int acknowledged;

    @AutoClose
    private final Connection reader = Connection.open(
            new Endpoint(
                    new BrokerAddress("127.0.0.1", mosquitto.port(), false),
                    null,
                    PATIENCE,
                    10,
                    ConnectOptions.DEFAULT),
            new WatchedReceiver(arrivals::add, new DropDetector(reports::add)));

    @Test
    void theLateMessagesAreNoGapAndALaterDropIs() {
        reader.subscribeAndWait("home/#");
        publish(QUEUE);
        arrivals.remove(0).acknowledge().run();
        roundTrip();
        arrivals.remove(arrivals.size() - 1).acknowledge().run();
        roundTrip();
        publish(1);
        acknowledgeAll();
        assertThat(arrivals).hasSize(QUEUE - 1);
        assertThat(reports).isEmpty();

        publish(2 * QUEUE);
        acknowledgeAll();
        int dropped = 3 * QUEUE - 1 - arrivals.size();
        publish(1);
        acknowledgeAll();

        eventually().until(() -> !reports.isEmpty());
        assertThat(reports).containsExactly(OptionalLong.of(dropped));
    }

    private void acknowledgeAll() {
        while (acknowledged < arrivals.size()) {
            arrivals.get(acknowledged++).acknowledge().run();
            roundTrip();
        }
    }

    private void publish(int count) {
        IntStream.range(0, count)
                .mapToObj(i -> writer.publish("home/door", bytes("" + i), false))
                .toList()
                .forEach(CompletableFuture::join);
        roundTrip();
    }

    private void roundTrip() {
        assertThat(reader.answersPing(PATIENCE)).isTrue();
    }
}
