package org.ubipri.prisec.gateway.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.broker.Mailbox.bytes;
import static org.ubipri.prisec.gateway.broker.MqttClientTest.subscribe;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.PrisecClient;

/** The client against what only Mosquitto does. */
class MosquittoClientTest {
    @TempDir
    Path directory;

    @Test
    void aSubscriptionOutlivesACrashThatTakesItsSessionBackToAnEarlierCopy() {
        try (Home home = new Home(Home.Kind.MOSQUITTO, directory)) {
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
    void aPayloadAboveTheBrokersLimitIsTooLargeAndNotDenied() {
        try (Home home = new Home(
                Home.Kind.MOSQUITTO_MQTT_5, directory, "message_size_limit 1000", "max_queued_messages 1000")) {
            PrisecClient sensor = home.connect("sensor");

            assertThatThrownBy(() -> sensor.publish("kitchen/photo", new byte[1000]))
                    .hasFieldOrPropertyWithValue("reason", Reason.TOO_LARGE);
        }
    }
}
