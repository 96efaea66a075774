package org.ubipri.prisec.gateway.reports;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.ServeProcess;
import org.ubipri.prisec.mqtt.PrisecMqtt;

class ReportsIT {
    @Test
    void afterAKillAReplayIsRefusedAndWhatWasNotPublishedStillCanBe(@TempDir Path home) throws Exception {
        try (Mosquitto broker = Mosquitto.start()) {
            SendOnlyNode node;
            String reader;
            try (ServeProcess gateway = new ServeProcess(home, Map.of(), "--broker", broker.url())) {
                gateway.put("environments/home", "{'type': 'PRIVATE'}");
                node = SendOnlyNode.enrol(gateway, "node");
                reader = gateway.enrol("reader", "x86-64-server", "home", "BASIC");
                SendOnlyNode.post(gateway, node.report(1, 0, "a")).expect(200);

                broker.stop();
                await().atMost(60, SECONDS)
                        .until(() ->
                                gateway.call("GET", "/actuator/health", null).status() == 503);
                SendOnlyNode.post(gateway, node.report(1, 1, "b")).expect(503);
                SendOnlyNode.post(gateway, node.report(1, 2, "c")).expect(503);
                gateway.kill();
            }
            broker.restart();

            BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
            try (ServeProcess gateway = new ServeProcess(home, Map.of(), "--broker", broker.url());
                    PrisecClient client = PrisecMqtt.connect(broker.url(), Credentials.parse(reader))) {
                client.subscribe(node.topic(), messages::add);
                SendOnlyNode.post(gateway, node.report(1, 0, "a")).expect(409);
                SendOnlyNode.post(gateway, node.report(1, 1, "b")).expect(200);
                SendOnlyNode.post(gateway, node.report(1, 1, "b")).expect(409);
                SendOnlyNode.post(gateway, node.report(1, 2, "c")).expect(200);
                SendOnlyNode.post(gateway, node.report(1, 3, "d")).expect(200);
                for (String reading : List.of("b", "c", "d")) {
                    assertThat(messages.poll(60, SECONDS).payload()).asString().isEqualTo(reading);
                }
            }
        }
    }
}
