package org.ubipri.prisec.gateway.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.subscribe;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.MqttHome;
import org.ubipri.prisec.gateway.testing.TcpProxy;

class EmbeddedClientIdTest {
    @Test
    void aChosenIdKeepsTheSessionOfItsRunAndOneConnectionWorksToo(@TempDir Path directory) throws IOException {
        try (MqttHome home = new MqttHome(MqttHome.Kind.EMBEDDED, directory);
                TcpProxy proxy = new TcpProxy(home.port())) {
            Mailbox phone = subscribe(
                    home.connect(proxy.url(), home.enrol("phone"), home.options.withClientId("mine")), "kitchen/#");
            PrisecClient sensor = home.connect(home.url(), home.enrol("sensor"), home.options.withOneConnection());
            Mailbox own = subscribe(sensor, "kitchen/#");

            proxy.cut();
            sensor.publish("kitchen/a", bytes("meanwhile"));

            assertThat(phone.next()).isEqualTo(own.next()).isEqualTo("kitchen/a=meanwhile");
            assertThat(home.rejections.isEmpty()).isTrue();
        }
    }
}
