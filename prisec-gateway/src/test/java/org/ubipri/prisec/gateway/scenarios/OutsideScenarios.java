package org.ubipri.prisec.gateway.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.gateway.scenarios.Place.Wire;

/** The stories that depend on how an outside broker numbers and orders what it sends. */
abstract class OutsideScenarios extends Scenarios {
    /** Null if the broker's program is missing. */
    AutoCloseable broker;

    @Override
    @AfterAll
    void stop() throws Exception {
        try (AutoCloseable last = broker) {
            if (gateway != null) {
                super.stop();
            }
        }
    }

    @Test
    void aBurstThatFitsTheBrokersQueueIsNoGap() {
        List<Member> readers = List.of(place.reader(Wire.MQTT), place.reader(Wire.COAP));
        Member writer = place.enter(Wire.MQTT);

        for (int burst = 0; burst < 3; burst++) {
            List<Delivery> deliveries = IntStream.range(0, 600)
                    .mapToObj(i -> writer.client.publishAsync(place.events, ("" + i).getBytes(UTF_8)))
                    .toList();
            deliveries.forEach(Delivery::await);
            for (Member reader : readers) {
                IntStream.range(0, 600)
                        .forEach(i -> assertThat(reader.nextText()).isEqualTo("" + i));
            }
        }

        readers.forEach(reader -> assertThat(reader.rejections).isEmpty());
    }

    /** The gateway asks before it lets a CoAP message replace a retained value. */
    @Test
    void theGatewayLearnsWhatTheBrokerRetains() {
        for (int i = 0; i < 30; i++) {
            String topic = place.state + i;
            assertThat(gateway.broker().retainedHead(topic)).isEmpty();
            gateway.broker().publish(topic, new byte[] {(byte) i}, true).join();

            assertThat(gateway.broker().retainedHead(topic)).containsExactly(i);
        }
    }
}
