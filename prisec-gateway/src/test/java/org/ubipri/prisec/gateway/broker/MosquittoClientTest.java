package org.ubipri.prisec.gateway.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.subscribe;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.MqttHome;
import org.ubipri.prisec.mqtt.spi.connection.OverflowNotice;

/** The client against what only Mosquitto does. */
class MosquittoClientTest {
    @TempDir
    Path directory;

    @Test
    void aSubscriptionOutlivesACrashThatTakesItsSessionBackToAnEarlierCopy() {
        try (MqttHome home = new MqttHome(MqttHome.Kind.MOSQUITTO, directory)) {
            PrisecClient phone =
                    home.connect(home.url(), home.enrol("phone"), home.options.withPersistentSession("main"));
            subscribe(phone, "kitchen/#");
            home.restartBroker();
            Mailbox states = subscribe(phone, "state/#");

            home.crashMosquitto();
            home.connect("sensor").publishRetained("state/heat", bytes("on"));

            assertThat(states.next()).isEqualTo("state/heat=on retained");
        }
    }

    @Test
    void aMessageThatMatchesTwoFiltersIsNoGap() {
        try (MqttHome home = new MqttHome(MqttHome.Kind.MOSQUITTO, directory)) {
            PrisecClient phone = home.connect("phone");
            Mailbox all = subscribe(phone, "kitchen/#");
            subscribe(phone, "kitchen/oven");
            PrisecClient sensor = home.connect("sensor");

            for (int i = 0; i < 22; i++) {
                sensor.publish(i == 20 ? "kitchen/oven" : "kitchen/light", bytes("on"));
            }

            all.next(22);
            assertThat(home.rejections.isEmpty()).isTrue();
        }
    }

    @Test
    void aNoticeOfAnOverflowWaitsForItsFilter() {
        try (MqttHome home = new MqttHome(MqttHome.Kind.MOSQUITTO, directory)) {
            PrisecClient phone = home.connect("phone");
            subscribe(phone, "#");

            for (String filter : List.of("door/#", "#")) {
                home.broker()
                        .publish("prisec/phone/down", OverflowNotice.encode(filter), false)
                        .join();
            }

            assertThat(home.rejections.next()).isEqualTo("# MISSED");
            subscribe(phone, "door/#");
            assertThat(home.rejections.next()).isEqualTo("door/# MISSED");
        }
    }

    @Test
    void aPayloadAboveTheBrokersLimitIsTooLargeAndNotDenied() {
        try (MqttHome home = new MqttHome(
                MqttHome.Kind.MOSQUITTO_MQTT_5, directory, "message_size_limit 1000", "max_queued_messages 1000")) {
            PrisecClient sensor = home.connect("sensor");

            assertThatThrownBy(() -> sensor.publish("kitchen/photo", new byte[1000]))
                    .hasFieldOrPropertyWithValue("reason", Reason.TOO_LARGE);
        }
    }
}
