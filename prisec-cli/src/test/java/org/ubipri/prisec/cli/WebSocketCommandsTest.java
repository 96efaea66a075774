package org.ubipri.prisec.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.mqtt.PrisecMqtt;

class WebSocketCommandsTest {
    @Test
    void aGatewayACommandAndTheLibraryMeetThroughMosquitto(@TempDir Path directory) throws Exception {
        int port = Mosquitto.freePort();
        String url = "ws://127.0.0.1:" + port + "/mqtt?token=sesame";
        try (Mosquitto broker = Mosquitto.start(Mosquitto.webSocketListener(port));
                TestGateway gateway = TestGateway.start(Map.of("prisec.broker", url))) {
            assertThat(gateway.mqttUrl()).isEqualTo("ws://127.0.0.1:" + port + "/mqtt");
            gateway.put("environments/home", "{'type': 'PRIVATE'}");
            gateway.openChannel("state", "home", "state/#", "state");
            String credentials = gateway.enrol("phone", "esp32", "home", "BASIC");
            Path file = Files.writeString(directory.resolve("phone.json"), credentials);
            CompletableFuture<Message> received = new CompletableFuture<>();
            try (PrisecClient reader = PrisecMqtt.connect(url, Credentials.parse(credentials))) {
                reader.subscribe("state/#", received::complete);

                assertThat(publish(file, url)).isEqualTo(new CommandRun(0, "", ""));
                assertThat(received.get(1, MINUTES).payload()).asString(UTF_8).isEqualTo("on");
            }

            assertThat(publish(file, url.replace(":" + port, ":" + broker.port()))
                            .err())
                    .contains("over WebSocket", "or mqtt://")
                    .doesNotContain("sesame");
        }
    }

    private static CommandRun publish(Path credentials, String url) {
        return CommandRun.run(
                "publish", "--credentials", credentials, "--url", url, "--topic", "state/heat", "--message", "on");
    }
}
