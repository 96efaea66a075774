package org.ubipri.prisec.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.SelfSigned;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;

class GatewayTest {
    @Test
    void carriesAMessageFromCoapToMqttBeforeAndAfterARestart() throws Exception {
        try (TestGateway gateway = TestGateway.start()) {
            gateway.put("environments/home", "{'type': 'PRIVATE'}");
            gateway.openChannel("readings", "home", "home/{writer}/temperature", "state");
            Credentials sensor = Credentials.parse(gateway.enrol("sensor", "arduino-uno", "home", "BASIC"));
            Credentials phone = Credentials.parse(gateway.enrol("phone", "redmi-note-3", "home", "ADMIN"));
            String token = gateway.adminToken();

            assertThat(carry(gateway, sensor, phone, MqttOptions.defaults(), "21.5"))
                    .isEqualTo("21.5");
            gateway.restart();

            assertThat(gateway.adminToken()).isEqualTo(token);
            assertThat(gateway.get("/actuator/health").text("status")).isEqualTo("UP");
            assertThat(carry(gateway, sensor, phone, MqttOptions.defaults(), "22.0"))
                    .isEqualTo("22.0");
            assertThat(gateway.get("keys").each("id")).containsExactly("2", "1");
        }
    }

    @Test
    void usesAnOutsideBrokerWithItsOwnCaAndLogin(@TempDir Path directory) throws Exception {
        SelfSigned certificate = new SelfSigned(directory, "127.0.0.1");
        String logins = Mosquitto.logins(directory.resolve("passwords"), Map.of("site", "se${same}"));
        // As Notepad saves it.
        String pem = "\uFEFF" + Files.readString(certificate.file).replaceAll("\r?\n", "\r\n");
        try (Mosquitto broker =
                        Mosquitto.start("certfile " + certificate.file, "keyfile " + certificate.keyFile, logins);
                TestGateway gateway = TestGateway.start(Map.of(
                        "prisec.broker",
                        "mqtts://127.0.0.1:" + broker.port(),
                        "prisec.broker-ca",
                        Files.writeString(directory.resolve("ca.crt"), pem).toString(),
                        "prisec.broker-user",
                        "site",
                        "prisec.broker-password-file",
                        Files.writeString(directory.resolve("password"), "se${same}\n")
                                .toString()))) {
            gateway.put("environments/home", "{'type': 'PRIVATE'}");
            gateway.openChannel("readings", "home", "home/{writer}/temperature", "state");
            Credentials sensor = Credentials.parse(gateway.enrol("sensor", "esp32", "home", "BASIC"));
            MqttOptions login = MqttOptions.defaults().withLogin("site", "se${same}");

            assertThat(carry(gateway, sensor, sensor, login.withCertificateAuthority(pem), "21.5"))
                    .isEqualTo("21.5");
            assertThatThrownBy(() -> PrisecMqtt.connect(gateway.mqttUrl(), sensor, login))
                    .hasMessageContaining("TLS failed");
            assertThatThrownBy(() -> PrisecMqtt.connect(broker.url(), sensor, login.withCertificateAuthority(pem)))
                    .hasMessageContaining("write mqtts://");
            assertThatThrownBy(() -> login.withCertificateAuthority(Files.readString(certificate.keyFile)))
                    .hasMessageContaining("no certificate");

            broker.stop();
            await().until(() ->
                    gateway.call("GET", "/actuator/health", null, null).status() == 503);
            Answer health = gateway.call("GET", "/actuator/health", null, null);
            assertThat(health.text("components.broker.status")).isEqualTo("DOWN");
            assertThat(health.text("components.database.status")).isEqualTo("UP");
            assertThat(health.text("components.coap.status")).isEqualTo("UP");
            gateway.call("GET", "/actuator/health/readiness", null, null).expect(503);
            gateway.call("GET", "/actuator/health/liveness", null, null).expect(200);
            broker.restart();
            await().atMost(Duration.ofMinutes(1))
                    .until(() ->
                            gateway.call("GET", "/actuator/health", null, null).status() == 200);
        }
    }

    private static String carry(TestGateway gateway, Credentials from, Credentials to, MqttOptions options, String text)
            throws Exception {
        try (PrisecClient reader = PrisecMqtt.connect(gateway.mqttUrl(), to, options);
                PrisecClient writer = PrisecCoap.connect(gateway.coapUrl(), from)) {
            CompletableFuture<Message> arrival = new CompletableFuture<>();
            reader.subscribe("home/+/temperature", arrival::complete);
            writer.publish("home/sensor/temperature", text.getBytes(UTF_8));
            return new String(arrival.get(1, TimeUnit.MINUTES).payload(), UTF_8);
        }
    }
}
