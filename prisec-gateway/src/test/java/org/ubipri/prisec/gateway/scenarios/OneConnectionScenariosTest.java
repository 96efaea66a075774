package org.ubipri.prisec.gateway.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.scenarios.Place.Wire;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.mqtt.MqttOptions;

/** The gateway and every client on one connection each, since the broker makes the user's name the client id. */
@Tag("slow")
class OneConnectionScenariosTest extends OutsideScenarios {
    @Override
    TestGateway startGateway() {
        Mosquitto mosquitto = Mosquitto.start("use_username_as_clientid true");
        broker = mosquitto;
        options = MqttOptions.defaults().withOneConnection();
        return TestGateway.start(Map.of(
                "prisec.broker", mosquitto.url(),
                "prisec.broker-user", "_gateway",
                "prisec.broker-one-connection", "true"));
    }

    @Test
    void aGatewayThatWouldThrowItselfOutDoesNotStart() {
        assertThatThrownBy(() ->
                        TestGateway.start(Map.of("prisec.broker", gateway.mqttUrl(), "prisec.broker-user", "_other")))
                .hasMessageContaining("--broker-one-connection");
    }

    @Test
    void aCoapReaderIsToldThatNothingWasKeptOverARestart() {
        Member reader = place.reader(Wire.COAP);

        gateway.restart();

        assertThat(reader.nextRejection()).isEqualTo(Reason.MISSED);
    }
}
