package org.ubipri.prisec.gateway.reports;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.InputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.mqtt.PrisecMqtt;

class StoredReportsTest {
    private final BlockingQueue<Message> messages = new LinkedBlockingQueue<>();

    @Test
    void envelopesThatWereStoredWithoutTopicOrFrameArePublishedAfterTheMigration() throws Exception {
        String database = PostgresServer.shared().newSite();
        try (Mosquitto broker = Mosquitto.start();
                TestGateway gateway =
                        TestGateway.start(Map.of("prisec.broker", broker.url(), "prisec.database", database))) {
            gateway.put("environments/home", "{'type': 'PRIVATE'}");
            SendOnlyNode node = SendOnlyNode.enrol(gateway, "node");
            SendOnlyNode moved = SendOnlyNode.enrol(gateway, "moved");
            Credentials reader = Credentials.parse(gateway.enrol("reader", "x86-64-server", "home", "BASIC"));
            try (PrisecClient client = PrisecMqtt.connect(broker.url(), reader)) {
                client.subscribe("nodes/#", messages::add);
                broker.stop();
                await().atMost(60, SECONDS).until(() -> !gateway.broker().isUp());
                SendOnlyNode.post(gateway, moved.report(1, 0, "x")).expect(202);
                SendOnlyNode.post(gateway, node.report(1, 5, "a")).expect(202);
                SendOnlyNode.post(gateway, node.report(2, 0, "b")).expect(202);
                gateway.stop();

                try (Connection connection = DriverManager.getConnection(database);
                        Statement sql = connection.createStatement();
                        InputStream migration = getClass().getResourceAsStream("/db/migration/V9__report_queue.sql")) {
                    sql.execute("ALTER TABLE unpublished_reports DROP place, DROP stored_at, DROP device, DROP topic,"
                            + " DROP frame; DROP TABLE report_claims;"
                            + " UPDATE devices SET report_topic = 'nodes/elsewhere' WHERE id = 'moved'");
                    sql.execute(new String(migration.readAllBytes(), UTF_8));
                }
                broker.restart();
                gateway.restart();

                assertThat(messages.poll(60, SECONDS).payload()).asString().isEqualTo("a");
                assertThat(messages.poll(60, SECONDS).payload()).asString().isEqualTo("b");
                assertThat(gateway.get("events?code=REPORT_DROPPED").each("device"))
                        .containsExactly("moved");
            }
        }
    }
}
