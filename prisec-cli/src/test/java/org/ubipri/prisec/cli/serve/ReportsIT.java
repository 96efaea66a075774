package org.ubipri.prisec.cli.serve;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cli.testing.ServeProcess;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.documents.Base64Text;
import org.ubipri.prisec.gateway.reports.SendOnlyNode;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.spi.topics.TopicFilter;

class ReportsIT {
    private static final int MANY = 150;

    private final BlockingQueue<Message> messages = new LinkedBlockingQueue<>();

    @TempDir
    Path home;

    @Test
    void whatCameWhileTheBrokerWasDownIsPublishedInOrderAfterAKill() throws Exception {
        try (Mosquitto broker = Mosquitto.start()) {
            SendOnlyNode node;
            try (ServeProcess gateway = new ServeProcess(home, Map.of(), "--broker", broker.url())) {
                gateway.put("environments/home", "{'type': 'PRIVATE'}");
                node = SendOnlyNode.enrol(gateway, "node");
                SendOnlyNode stolen = SendOnlyNode.enrol(gateway, "stolen");
                gateway.enrol("reader", "x86-64-server", "home", "BASIC");
                SendOnlyNode.post(gateway, node.report(0, 0, "published")).expect(200);

                stop(broker, gateway);
                SendOnlyNode.post(gateway, stolen.report(1, 0, "forged")).expect(202);
                gateway.delete("devices/stolen/credentials");
                for (int i = 0; i < MANY; i++) {
                    postUplink(gateway, node, i);
                }
                gateway.kill();
            }
            broker.restart();
            BlockingQueue<byte[]> envelopes = new LinkedBlockingQueue<>();
            try (Broker watcher = Brokers.connect(broker.url());
                    Broker.Subscription tap =
                            watcher.subscribe(TopicFilter.parse("nodes/#"), (on, bytes) -> envelopes.add(bytes));
                    ServeProcess gateway = new ServeProcess(home, Map.of(), "--broker", broker.url())) {
                SendOnlyNode.post(gateway, node.report(0, 0, "published")).expect(409);
                SendOnlyNode.post(gateway, node.report(1, MANY - 1, "again")).expect(409);

                for (int i = 0; i < MANY; i++) {
                    String item = "{'topic': 'nodes/node', 'envelope': '%s'}"
                            .formatted(Base64Text.encode(envelopes.poll(60, SECONDS)));
                    assertThat(Base64Text.decode(
                                    gateway.post("devices/reader/open", item).text("payload")))
                            .asString()
                            .isEqualTo(Integer.toString(i));
                }
                assertThat(gateway.get("events?code=REPORT_DROPPED").each("device"))
                        .containsExactly("stolen");
            }
        }
    }

    @Test
    void replicasPublishWhatEitherStoredOnceAndInOrderThoughOneIsKilled() throws Exception {
        String database = PostgresServer.shared().newSite();
        Files.writeString(home.resolve("master-key"), "5a".repeat(32));
        try (Mosquitto broker = Mosquitto.start();
                ServeProcess one = replica("one", database, broker);
                ServeProcess other = replica("other", database, broker)) {
            one.put("environments/home", "{'type': 'PRIVATE'}");
            SendOnlyNode node = SendOnlyNode.enrol(one, "node");
            Credentials reader = Credentials.parse(one.enrol("reader", "x86-64-server", "home", "BASIC"));
            try (PrisecClient client = PrisecMqtt.connect(broker.url(), reader)) {
                client.subscribe(node.topic(), messages::add);
                stop(broker, one, other);
                for (int i = 0; i < MANY; i++) {
                    postUplink(i % 2 == 0 ? one : other, node, i);
                }
                one.kill();
                broker.restart();

                for (int i = 0; i < MANY; i++) {
                    assertThat(messages.poll(60, SECONDS).payload()).asString().isEqualTo(Integer.toString(i));
                }
                SendOnlyNode.post(other, node.report(2, 0, "last"));
                assertThat(messages.poll(60, SECONDS).payload()).asString().isEqualTo("last");
            }
        }
    }

    private ServeProcess replica(String name, String database, Mosquitto broker) throws IOException {
        return new ServeProcess(
                Files.createDirectories(home.resolve(name)),
                Map.of("PRISEC_DATABASE", database),
                "--broker",
                broker.url(),
                "--master-key",
                "../master-key");
    }

    private static void stop(Mosquitto broker, ServeProcess... gateways) {
        broker.stop();
        for (ServeProcess gateway : gateways) {
            await().atMost(60, SECONDS)
                    .until(() -> gateway.call("GET", "/actuator/health", null).status() == 503);
        }
    }

    private static void postUplink(ServeProcess gateway, SendOnlyNode node, int sequence) {
        String frame = Base64Text.encode(node.report(1, sequence, Integer.toString(sequence)));
        String uplink = "{'end_device_ids': {}, 'uplink_message': {'frm_payload': '" + frame + "'}}";
        assertThat(gateway.call("POST", "reports", uplink).expect(202).at("published"))
                .isEqualTo(false);
    }
}
