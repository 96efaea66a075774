package org.ubipri.prisec.gateway.broker.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Brokers.loopback;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.mqtt.MqttEncoder;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttQoS;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.broker.BrokerContract;
import org.ubipri.prisec.gateway.broker.queues.Quotas;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.ScriptedService;

class EmbeddedBrokerTest extends BrokerContract {
    @TempDir
    private Path directory;

    private final ScriptedService service = new ScriptedService();
    private EmbeddedBroker broker;

    @BeforeEach
    void start() {
        broker = Brokers.startEmbedded(directory, loopback(0), service);
    }

    @AfterEach
    void stop() {
        broker.close();
    }

    @Override
    protected Broker broker() {
        return broker;
    }

    @Override
    protected void restart() {
        stop();
        start();
    }

    @Test
    void namesAPortInUse(@TempDir Path other) {
        assertThatThrownBy(() -> Brokers.startEmbedded(other, loopback(broker.port()), service))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("127.0.0.1:" + broker.port(), "--mqtt-port")
                .hasMessageNotContaining("\n");
    }

    @Test
    void actsOnPacketsThatFollowAConnectOnlyIfTheLoginHolds() throws Exception {
        service.allow("phone", "home/#", "home/#");
        Mailbox written = subscribe("home/#");
        publishWithoutWaiting("wrong", "refused");
        publishWithoutWaiting(ScriptedService.passwordOf("phone"), "admitted");

        assertThat(written.next()).isEqualTo("home/a=admitted");
    }

    @Test
    void hangsUpOnDevicesWithoutRefusingThemUntilTheyAreAdmitted() throws Exception {
        stop();
        broker = EmbeddedBroker.startWithoutDevices(
                directory, loopback(0), null, service, Quotas.DEFAULT, new SimpleMeterRegistry());
        service.allow("phone", "home/#", "home/#");
        Mailbox written = subscribe("home/#");

        assertThat(publishWithoutWaiting(ScriptedService.passwordOf("phone"), "early"))
                .isEmpty();
        broker.admitDevices();
        publishWithoutWaiting(ScriptedService.passwordOf("phone"), "admitted");

        assertThat(written.next()).isEqualTo("home/a=admitted");
    }

    /** CONNECT with no keep-alive, PUBLISH and the end of the stream at once, as a board about to sleep sends them. */
    private byte[] publishWithoutWaiting(String password, String payload) throws IOException {
        EmbeddedChannel encoder = new EmbeddedChannel(MqttEncoder.INSTANCE);
        encoder.writeOutbound(
                MqttMessageBuilders.connect()
                        .clientId("board")
                        .cleanSession(true)
                        .username("phone")
                        .password(bytes(password))
                        .build(),
                MqttMessageBuilders.publish()
                        .topicName("home/a")
                        .qos(MqttQoS.AT_MOST_ONCE)
                        .payload(Unpooled.wrappedBuffer(bytes(payload)))
                        .build());
        ByteBuf packets = Unpooled.wrappedBuffer(encoder.<ByteBuf>readOutbound(), encoder.readOutbound());
        try (Socket socket = new Socket("127.0.0.1", broker.port())) {
            socket.getOutputStream().write(ByteBufUtil.getBytes(packets));
            socket.shutdownOutput();
            return socket.getInputStream().readAllBytes();
        } finally {
            packets.release();
        }
    }

    @Test
    void givesATapThatRacesARetainedMessageThatMessage() {
        for (int i = 0; i < 100; i++) {
            broker.publish("race/" + i, bytes("on"), true);
            assertThat(subscribe("race/" + i).next()).isEqualTo("race/" + i + "=on");
        }
    }

    @Test
    void namesADirectoryInUse() {
        assertThatThrownBy(() -> Brokers.startEmbedded(directory, loopback(0), service))
                .hasMessageContainingAll(directory.toString(), "other gateway");
    }

    @Test
    void keepsNothingInArtemisForATopic() {
        Mailbox subscriber = subscribe("home/#");
        retain("home/kept", "1");
        for (int i = 0; i < 50; i++) {
            retain("home/" + i, "1");
            retain("home/" + i, "");
        }
        subscriber.next(101);
        assertThat(ArtemisInternals.addressesOf(broker)).isNotEmpty().noneMatch(name -> name.matches(".*home.\\w+"));
        publish("home/7", "again");

        assertThat(subscriber.next()).isEqualTo("home/7=again");
        assertThat(subscribe("home/+").next()).isEqualTo("home/kept=1");
    }
}
