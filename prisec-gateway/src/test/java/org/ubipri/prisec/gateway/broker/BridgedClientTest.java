package org.ubipri.prisec.gateway.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.subscribe;

import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.MqttHome;
import org.ubipri.prisec.gateway.testing.StockMqttClient;
import org.ubipri.prisec.spi.topics.TopicFilter;

class BridgedClientTest {
    @ParameterizedTest
    @EnumSource(names = {"MOSQUITTO", "MOSQUITTO_MQTT_5"})
    void opensBehindABridgeWithItsPrefixAndOnNoOtherTopic(MqttHome.Kind kind, @TempDir Path directory)
            throws Exception {
        try (MqttHome home = new MqttHome(kind, directory);
                Mosquitto far = Mosquitto.start(
                        "connection house1", "address 127.0.0.1:" + home.port(), "topic # both 1 house1/ \"\"");
                Broker farBroker = Brokers.connect(far.url());
                PrisecClient reader =
                        home.connect(far.url(), home.enrol("phone"), home.options.withTopicPrefix("house1"))) {
            CompletableFuture<byte[]> envelope = new CompletableFuture<>();
            farBroker.subscribe(TopicFilter.parse("house1/kitchen/temp"), (topic, bytes) -> envelope.complete(bytes));
            Mailbox everything = subscribe(reader, "#");
            PrisecClient sensor = home.connect("sensor");
            sensor.publish("kitchen/temp", bytes("21"));
            assertThat(everything.next()).isEqualTo("kitchen/temp=21");

            farBroker.publish("house1/door/open", envelope.join(), false);
            assertThat(home.rejections.next()).isEqualTo("door/open WRONG_TOPIC");

            Mailbox doors = subscribe(sensor, "door/#");
            reader.publish("door/bell", bytes("ring"));
            assertThat(doors.next()).isEqualTo("door/bell=ring");

            sensor.publishRetained("state/heat", bytes("on"));
            assertThat(everything.next(2)).containsExactly("door/bell=ring", "state/heat=on retained");
            StockMqttClient.Version version =
                    kind.isMqtt5() ? StockMqttClient.Version.V5 : StockMqttClient.Version.V3_1_1;
            try (StockMqttClient app =
                            version.connect(far.port(), new StockMqttClient.Visit(null, null, "app", false, null));
                    PrisecClient late = app.attach(home.enrol("tablet"), home.options.withTopicPrefix("house1/"))) {
                assertThat(subscribe(late, "state/#").next()).isEqualTo("state/heat=on retained");
            }
        }
    }
}
