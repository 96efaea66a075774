package org.ubipri.prisec.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.eclipse.californium.core.coap.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cli.testing.ServeProcess;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.oscore.StockClient;
import org.ubipri.prisec.gateway.testing.Python;
import org.ubipri.prisec.gateway.testing.Rest;
import org.ubipri.prisec.mqtt.PrisecMqtt;

class OscoreIT {
    @Test
    void afterAKillAReplayIsRefusedAndAiocoapCarriesOn(@TempDir Path home) throws Exception {
        Python.require("aiocoap.oscore");
        StockClient python;
        StockClient java;
        Request captured;
        String reader;
        try (ServeProcess gateway = new ServeProcess(home, Map.of())) {
            gateway.put("environments/home", "{'type': 'PRIVATE'}");
            gateway.openChannel("all", "home", "home/#", "events");
            reader = gateway.enrol("reader", "x86-64-server", "home", "BASIC");
            python = enrol(gateway, "python");
            java = enrol(gateway, "java");
            assertThat(python.aiocoap(home.resolve("python"), gateway.coapUrl() + "/ps/home/t", new byte[1], true))
                    .isEqualTo("2.04 Changed");
            captured = java.protect(0, StockClient.post("home/t", "x"));
            assertThat(java.send(gateway.coapUrl(), captured)).isEqualTo("2.04");
            gateway.kill();
        }

        BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
        try (ServeProcess gateway = new ServeProcess(home, Map.of());
                PrisecClient client = PrisecMqtt.connect(gateway.mqttUrl(), Credentials.parse(reader))) {
            client.subscribe("home/#", messages::add);
            assertThat(java.send(gateway.coapUrl(), captured)).isEqualTo("clear 4.01 Replay detected");
            assertThat(python.aiocoap(
                            home.resolve("python"), gateway.coapUrl() + "/ps/home/t", "after".getBytes(UTF_8), true))
                    .isEqualTo("2.04 Changed");
            assertThat(messages.poll(60, SECONDS).payload()).asString().isEqualTo("after");
            assertThat(gateway.get("keys?writer=python").each("id"))
                    .as("a new key for a new counter")
                    .hasSize(2);
        }
    }

    private static StockClient enrol(Rest gateway, String device) throws Exception {
        gateway.put("devices/" + device, "{'profile': 'x86-64-server'}");
        gateway.setLevel("home", device, "BASIC");
        return new StockClient(gateway.post("devices/" + device + "/oscore", null));
    }
}
