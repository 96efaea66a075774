package org.ubipri.prisec.cli.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.testing.Brokers.assertRefused;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.subscribe;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.broker.client.BrokerClient;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.MqttHome;
import org.ubipri.prisec.mqtt.spi.client.ClientSetup;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;
import org.ubipri.prisec.mqtt.spi.options.Login;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** On a Mosquitto whose second port makes the user's name the client id, as hosted brokers do. */
@ParameterizedClass
@EnumSource(names = {"MOSQUITTO", "MOSQUITTO_MQTT_5"})
class RelayClientIdsTest {
    private static final ConnectOptions ONE = ConnectOptions.DEFAULT.withOneConnection(true);

    private final MqttHome.Kind kind;

    @TempDir
    Path directory;

    @AutoClose
    private MqttHome home;

    private String tied;

    RelayClientIdsTest(MqttHome.Kind kind) {
        this.kind = kind;
    }

    @BeforeEach
    void start() throws IOException {
        int port = Mosquitto.freePort();
        home = new MqttHome(kind, directory, "listener " + port + " 127.0.0.1", "use_username_as_clientid true");
        tied = "mqtt://127.0.0.1:" + port;
    }

    @Test
    void aRelayWorksOnOneConnectionToEachBroker() {
        try (Mosquitto plain = Mosquitto.start("use_username_as_clientid true");
                Broker program = BrokerClient.connect(
                        new BrokerClient.Target(BrokerAddress.parse(plain.url()), ONE),
                        new Login("program", ""),
                        false)) {
            ClientSetup device = new ClientSetup(
                    BrokerAddress.parse(tied).speaking(kind.isMqtt5()),
                    null,
                    ClientOptions.defaults(),
                    "",
                    null,
                    null,
                    ONE);
            Function<Boolean, RelayPlan> plan = mqtt5 -> new RelayPlan(
                    Filters.parse(List.of("kitchen/#")),
                    Filters.parse(List.of("door/#")),
                    device,
                    BrokerAddress.parse(plain.url()).speaking(mqtt5),
                    new Login("relay", ""),
                    ConnectOptions.DEFAULT,
                    null);
            Credentials credentials = home.enrol("relay");
            assertRefused(() -> Relay.start(plan.apply(false), credentials, line -> {}), Reason.TAKEN_OVER, "MQTT 5");
            PrisecClient sensor = home.connect("sensor");
            Mailbox received = subscribe(sensor, "door/#");
            program.subscribe(TopicFilter.parse("kitchen/#"), received);

            try (Relay relay = Relay.start(plan.apply(true), credentials, line -> {})) {
                sensor.publish("kitchen/a", bytes("opened"));
                assertThat(received.next()).isEqualTo("kitchen/a=opened");
                program.publish("door/a", bytes("sealed"), false).join();
                assertThat(received.next()).isEqualTo("door/a=sealed");
            }
        }
    }
}
