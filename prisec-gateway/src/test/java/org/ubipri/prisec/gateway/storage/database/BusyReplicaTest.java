package org.ubipri.prisec.gateway.storage.database;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.gateway.testing.RawLink;
import org.ubipri.prisec.gateway.testing.StockMqttClient;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.keys.spi.serving.MqttLinkServer;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.text.Json;

/** A whole gateway, over its sockets, while another one holds the site. */
class BusyReplicaTest {
    @Test
    void renewalsPassTheRequestsThatWaitOverMqttAndCoap(@TempDir Path directory) throws Exception {
        String url = PostgresServer.shared().newSite();
        try (TwoWings site = new TwoWings(directory, url)) {
            TwoWings.Replica busy = site.start();
            try (TestGateway gateway = startOn(url, directory)) {
                TwoWings.Node lamp = TwoWings.enrol(busy, "lamp", "north");
                TwoWings.Node door = TwoWings.enrol(busy, "door", "south");
                LinkRequest lampsRenewal =
                        new LinkRequest.Renew(lamp.write(busy, "north").keyId(), TwoWings.NO_BATTERY);
                LinkRequest doorsRenewal =
                        new LinkRequest.Renew(door.write(busy, "south").keyId(), TwoWings.NO_BATTERY);
                StockMqttClient.Visit login = StockMqttClient.Visit.of("lamp").as("lamp", lamp.secrets.mqttPassword());

                try (OpenTransaction open = OpenTransaction.onSite(busy.service(), unchanged -> {});
                        StockMqttClient mqtt = StockMqttClient.Version.V5.connect(
                                URI.create(gateway.mqttUrl()).getPort(), login);
                        RawLink coap = new RawLink(gateway.coapUrl(), Json.write(door.secrets.exposeAsDocument()))) {
                    assertThat(mqtt.subscribe("prisec/lamp/down", 1)).isTrue();
                    for (int n = 0; n < 2 * MqttLinkServer.AT_ONCE; n++) {
                        send(mqtt, lamp, lamp.writeIn("north"));
                    }
                    send(mqtt, lamp, lampsRenewal);

                    assertThat(mqtt.received.next()).startsWith("prisec/lamp/down=");
                    assertThat(coap.ask(doorsRenewal)).isInstanceOf(LinkReply.Renewal.class);
                    assertThat(mqtt.received.isEmpty())
                            .as("no WRITE is answered")
                            .isTrue();
                }
            }
        }
    }

    @Test
    void aTokenThatExpiresIsCheckedWithoutWaiting(@TempDir Path directory) throws Exception {
        String url = PostgresServer.shared().newSite();
        try (TwoWings site = new TwoWings(directory, url)) {
            TwoWings.Replica busy = site.start();
            try (TestGateway gateway = startOn(url, directory)) {
                String secret = gateway.post("tokens", "{'name': 'brief', 'scopes': ['read'], 'ttlSeconds': 600}")
                        .text("token");

                try (OpenTransaction open = OpenTransaction.onSite(busy.service(), unchanged -> {})) {
                    assertThat(CompletableFuture.supplyAsync(() ->
                                    gateway.call("GET", "me", null, secret).status()))
                            .succeedsWithin(Duration.ofSeconds(30))
                            .isEqualTo(200);
                }
            }
        }
    }

    private static TestGateway startOn(String url, Path directory) {
        return TestGateway.start(Map.of(
                "prisec.database",
                url,
                "prisec.master-key",
                directory.resolve("key").toString()));
    }

    private static void send(StockMqttClient mqtt, TwoWings.Node node, LinkRequest request) throws Exception {
        byte[] frame = node.secrets.linkCipher().sealRequest(node.nextHeader(), request.encode());
        assertThat(mqtt.publish("prisec/lamp/up", frame, 1, false)).isTrue();
    }
}
