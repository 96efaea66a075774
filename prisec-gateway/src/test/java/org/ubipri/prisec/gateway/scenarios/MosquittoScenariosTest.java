package org.ubipri.prisec.gateway.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.scenarios.Place.Wire;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.TestGateway;

class MosquittoScenariosTest extends OutsideScenarios {
    @Override
    TestGateway startGateway() {
        Mosquitto mosquitto = Mosquitto.start();
        broker = mosquitto;
        return TestGateway.start(Map.of("prisec.broker", mosquitto.url()));
    }

    @Test
    void withTheGatewayDownKeysInHandWorkAndOtherPublishingFailsByName() {
        Member reader = place.reader(Wire.MQTT);
        Member writer = place.enter(Wire.MQTT);
        Member keyless = place.enter(Wire.MQTT, Duration.ofSeconds(2));
        Member overCoap = place.enter(Wire.COAP, Duration.ofSeconds(2));
        writer.send(place.events, "up");
        assertThat(reader.nextText()).isEqualTo("up");

        gateway.stop();
        try {
            for (Member member : List.of(keyless, overCoap)) {
                assertThatThrownBy(() -> member.send(place.events, "never"))
                        .hasFieldOrPropertyWithValue("reason", Reason.UNREACHABLE);
            }
            writer.send(place.events, "down");

            assertThat(reader.nextText()).isEqualTo("down");
            assertThat(reader.rejections).isEmpty();
        } finally {
            gateway.restart();
        }
    }
}
