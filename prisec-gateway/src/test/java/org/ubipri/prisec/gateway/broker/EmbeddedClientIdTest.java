package org.ubipri.prisec.gateway.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.broker.Mailbox.bytes;
import static org.ubipri.prisec.gateway.broker.MqttClientTest.subscribe;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.client.PrisecClient;

class EmbeddedClientIdTest {
    @Test
    void aChosenIdKeepsTheSessionOfItsRunAndOneConnectionWorksToo(@TempDir Path directory) throws IOException {
        try (Home home = new Home(Home.Kind.EMBEDDED, directory);
                Cable cable = new Cable(home.port())) {
            Mailbox phone = subscribe(
                    home.connect(cable.url(), home.enrol("phone"), home.options.withClientId("mine")), "kitchen/#");
            PrisecClient sensor = home.connect(home.url(), home.enrol("sensor"), home.options.withOneConnection());
            Mailbox own = subscribe(sensor, "kitchen/#");

            cable.cut();
            sensor.publish("kitchen/a", bytes("meanwhile"));

            assertThat(phone.next()).isEqualTo(own.next()).isEqualTo("kitchen/a=meanwhile");
            assertThat(home.rejections.isEmpty()).isTrue();
        }
    }
}
