package org.ubipri.prisec.gateway.broker;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.TcpProxy;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.mqtt.PrisecMqtt;

/** The devices stay connected to an honest Mosquitto, while the gateway does not. */
class LostHintsTest {
    @Test
    void aBlockMadeWhileTheGatewayIsCutOffTakesEffectWhenItIsBack() throws Exception {
        try (Mosquitto mosquitto = Mosquitto.start();
                TcpProxy proxy = new TcpProxy(mosquitto.port());
                TestGateway gateway = TestGateway.start(Map.of("prisec.broker", proxy.url()))) {
            gateway.put("environments/home", "{'type': 'PRIVATE'}");
            gateway.openChannel("all", "home", "home/#", "events");
            Credentials credentials = Credentials.parse(gateway.enrol("writer", "esp32", "home", "GUEST"));
            try (PrisecClient writer = PrisecMqtt.connect(mosquitto.url(), credentials)) {
                writer.publish("home/door", bytes("allowed"));

                proxy.broken = true;
                proxy.cut();
                eventually().until(() -> !gateway.broker().isUp());
                gateway.setLevel("home", "writer", "BLOCKED");
                proxy.broken = false;

                eventually()
                        .untilAsserted(() -> assertThatThrownBy(() -> writer.publish("home/door", bytes("blocked")))
                                .hasFieldOrPropertyWithValue("reason", Reason.DENIED));
            }
        }
    }
}
