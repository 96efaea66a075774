package org.ubipri.prisec.gateway.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.gateway.testing.RawLink;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;

/** What devices and strangers can add to the trail. */
class FloodTest extends OnGateway {
    private static final int KEPT = 100;
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @Override
    protected Map<String, String> properties() {
        return Map.of("prisec.limits.audit-events", "" + KEPT);
    }

    @Test
    void neitherGrantsNorTheRevokedKeysOfOneDeviceDisplaceItsRevocation() {
        openChannel("busy", "home", "busy/{writer}", "events");
        for (String device : List.of("a", "b", "c")) {
            try (RawLink link = new RawLink(gateway.coapUrl(), enrol(device, "esp32", "home", "BASIC"))) {
                assertThat(link.ask(new LinkRequest.Write("nowhere", 0, 255, Abilities.TAGS)))
                        .isInstanceOf(LinkReply.Refused.class);
                for (int n = 0; n < 150; n++) {
                    link.ask(new LinkRequest.Write("busy/" + device, 0, 255, Abilities.TAGS));
                }
            }
            delete("devices/" + device + "/credentials");
        }

        await().atMost(PATIENCE).until(() -> count("type=grant") == KEPT && count("type=revocation") == KEPT);
        assertThat(get("events?code=CREDENTIALS_REVOKED").each("device")).containsExactly("c", "b", "a");
        assertThat(get("events?code=NO_CHANNEL").each("device")).containsExactly("c", "b", "a");
    }

    @Test
    void aRenewedTimedLevelDisplacesNoOtherChange() {
        put("environments/hall", "{'type': 'PRIVATE'}");
        put("environments/hall/users/for", "{'level': 'BLOCKED'}");
        for (int n = 0; n < 150; n++) {
            put("environments/hall/users/visitor", "{'level': 'GUEST', 'ttlSeconds': " + (600 + n) + "}");
        }

        await().atMost(PATIENCE)
                .untilAsserted(
                        () -> assertThat(get("events?limit=1000&code=LEVEL_SET").each("detail"))
                                .contains("user for is BLOCKED in hall")
                                .filteredOn(line -> line.startsWith("user visitor"))
                                .hasSize(KEPT));
    }

    @Test
    void wrongTokensAreCountedAndNeverQuoted() {
        for (int n = 0; n < 40; n++) {
            call("GET", "site", null, "sesame-" + n);
        }

        await().atMost(PATIENCE).until(() -> failuresOverRest() == 40);
        Answer lines = get("events?code=LOGIN_FAILED&actor=REST%20client");
        assertThat(lines.each("detail")).hasSizeBetween(6, 12).endsWith("from 127.0.0.1");
        assertThat(lines.body()).doesNotContain("sesame");
    }

    @Test
    void aWrongBrokerLoginNamesOnlyADeviceThatExists() throws MqttException {
        enrol("lamp", "esp32");

        for (String user : List.of("lamp", "sesame", "open sesame!", "$gateway")) {
            MqttConnectOptions login = new MqttConnectOptions();
            login.setMqttVersion(MqttConnectOptions.MQTT_VERSION_3_1_1);
            login.setUserName(user);
            login.setPassword("sesame".toCharArray());
            try (MqttClient client =
                    new MqttClient(gateway.mqttUrl().replace("mqtt:", "tcp:"), "guesser", new MemoryPersistence())) {
                assertThatThrownBy(() -> client.connect(login)).isInstanceOf(MqttException.class);
            }
        }

        Answer lines = get("events?code=LOGIN_FAILED&actor=MQTT%20client");
        assertThat(lines.each("device")).containsExactly(null, null, null, "lamp");
        assertThat(lines.each("detail")).containsOnly("from 127.0.0.1");
        assertThat(lines.body()).doesNotContain("sesame");
    }

    private int count(String filter) {
        return get("events?limit=1000&" + filter).each("id").size();
    }

    private int failuresOverRest() {
        return get("events?code=LOGIN_FAILED&actor=REST%20client").each("detail").stream()
                .mapToInt(line -> line.startsWith("the last of") ? Integer.parseInt(line.split(" ")[3]) : 1)
                .sum();
    }
}
