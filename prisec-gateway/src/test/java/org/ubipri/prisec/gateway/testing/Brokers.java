package org.ubipri.prisec.gateway.testing;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.broker.MqttLink;
import org.ubipri.prisec.gateway.broker.client.BrokerClient;
import org.ubipri.prisec.gateway.broker.embedded.EmbeddedBroker;
import org.ubipri.prisec.gateway.broker.queues.Quotas;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;

/** Starts and reaches brokers for a test, and checks what PRISEC's client gets from them. */
public final class Brokers {
    private Brokers() {}

    public static InetSocketAddress loopback(int port) {
        return new InetSocketAddress("127.0.0.1", port);
    }

    /** With the default quotas and without TLS. Devices can connect at once. */
    public static EmbeddedBroker startEmbedded(Path directory, InetSocketAddress bind, LinkService service) {
        EmbeddedBroker broker = EmbeddedBroker.startWithoutDevices(
                directory, bind, null, service, Quotas.DEFAULT, new SimpleMeterRegistry());
        broker.admitDevices();
        return broker;
    }

    /** Without a login, and for {@code mqtts} with the JVM's trust store. */
    public static Broker connect(String url) {
        return BrokerClient.connect(BrokerAddress.parse(url), null);
    }

    public static MqttLink serveLink(Broker broker, LinkService service) {
        return new MqttLink(broker, service, (topic, request) -> {});
    }

    public static void assertRefused(ThrowingCallable call, Reason reason, String words) {
        assertThatThrownBy(call).hasMessageContaining(words).hasFieldOrPropertyWithValue("reason", reason);
    }
}
