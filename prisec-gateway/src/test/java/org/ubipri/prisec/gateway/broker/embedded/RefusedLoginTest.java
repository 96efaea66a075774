package org.ubipri.prisec.gateway.broker.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Brokers.loopback;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.gateway.broker.queues.Quotas;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.ScriptedService;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;
import org.ubipri.prisec.mqtt.spi.options.Login;

/** A login that does not succeed leaves the session of its client id alone. */
class RefusedLoginTest {
    private static final String PASSWORD = ScriptedService.passwordOf("phone");

    private final ScriptedService service = new ScriptedService();
    private final Mailbox mailbox = new Mailbox();
    private EmbeddedBroker broker;

    @AfterEach
    void stop() {
        broker.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whileTheGatewayStartsOrWithAWrongPassword(boolean mqtt5, @TempDir Path directory) {
        service.allow("phone", "home/#", "home/#");
        broker = Brokers.startEmbedded(directory, loopback(0), service);
        ReconnectingConnection.openSubscribed(() -> connect(mqtt5, PASSWORD), "home/#")
                .close();
        broker.publish("home/door", bytes("kept"), false).join();
        broker.close();
        broker = EmbeddedBroker.startWithoutDevices(
                directory, loopback(0), null, service, Quotas.DEFAULT, new SimpleMeterRegistry());

        assertThatThrownBy(() -> connect(mqtt5, PASSWORD)).isInstanceOf(PrisecException.class);
        broker.admitDevices();
        assertThatThrownBy(() -> connect(mqtt5, "wrong")).hasMessageContaining("refused the login");

        Connection back = connect(mqtt5, PASSWORD);
        assertThat(back.resumed()).isTrue();
        assertThat(mailbox.next()).isEqualTo("home/door=kept");
        back.close();
    }

    private Connection connect(boolean mqtt5, String password) {
        BrokerAddress address = new BrokerAddress("127.0.0.1", broker.port(), false).speaking(mqtt5);
        Endpoint endpoint = new Endpoint(address, new Login("phone", password), Duration.ofMinutes(1), 10);
        return Connection.openSession(
                endpoint,
                new BrokerSession("app", true, null),
                null,
                arrival -> mailbox.receive(arrival.topic(), arrival.payload()));
    }
}
