package org.ubipri.prisec.cli.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.gateway.testing.CloseStack;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.MqttHome;
import org.ubipri.prisec.gateway.testing.StockMqttClient;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Version;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Visit;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.mqtt.spi.client.ClientSetup;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;
import org.ubipri.prisec.spi.text.Fields;

class RelayProofsTest {
    private final CloseStack opened = new CloseStack();

    @AfterEach
    void stop() throws Exception {
        opened.closeAll();
    }

    @Test
    void turningProofsOnRepeatsTheRetainedValuesButNoClearedOne(@TempDir Path directory) throws Exception {
        MqttHome home = opened.push(new MqttHome(MqttHome.Kind.MOSQUITTO, directory, "persistence false"));
        setProveWriter(home, false);
        Mosquitto plain = opened.push(Mosquitto.start("persistence false"));
        Mailbox sealed = Mailbox.subscribe(home.connect("device"), "state/out/#");
        opened.push(Relay.start(plan(home, plain), home.enrol("relay"), line -> {}));
        StockMqttClient program =
                opened.push(Version.V3_1_1.connect(plain.port(), new Visit(null, null, "", false, null)));
        program.publish("state/out/gone", bytes("1"), 1, true);
        assertThat(sealed.next()).isEqualTo("state/out/gone=1 retained");
        program.publish("state/out/gone", new byte[0], 1, true);
        program.publish("state/out/kept", bytes("2"), 1, true);
        assertThat(sealed.next()).isEqualTo("state/out/kept=2 retained");

        setProveWriter(home, true);

        assertThat(sealed.next()).isEqualTo("state/out/kept=2 retained");
        program.publish("state/out/end", "3");
        assertThat(sealed.next()).isEqualTo("state/out/end=3");
    }

    private static RelayPlan plan(MqttHome home, Mosquitto plain) {
        return new RelayPlan(
                Filters.parse(List.of("state/in/#")),
                Filters.parse(List.of("state/out/#")),
                new ClientSetup(
                        BrokerAddress.parse(home.url()),
                        ClientOptions.defaults().withTimeout(Duration.ofMinutes(1))),
                BrokerAddress.parse(plain.url()).speaking(true),
                null,
                ConnectOptions.DEFAULT,
                null);
    }

    private static void setProveWriter(MqttHome home, boolean prove) {
        home.keys.administer("test", site -> {
            Map<String, Object> document = site.channel("state").orElseThrow().toDocument();
            document.put("proveWriter", prove);
            return site.putChannel(Channel.read("state", Fields.of(document)));
        });
    }
}
