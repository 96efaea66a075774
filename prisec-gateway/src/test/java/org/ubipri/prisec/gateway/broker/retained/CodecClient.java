package org.ubipri.prisec.gateway.broker.retained;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.mqtt.MqttConnAckMessage;
import io.netty.handler.codec.mqtt.MqttConnectReturnCode;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttEncoder;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttPubAckMessage;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttSubAckMessage;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption;
import io.netty.handler.codec.mqtt.MqttVersion;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.ubipri.prisec.gateway.testing.ScriptedService;

/** An MQTT 5 client that reads and acknowledges only when a test tells it to. */
final class CodecClient implements AutoCloseable {
    private final EmbeddedChannel codec = new EmbeddedChannel(new MqttDecoder(32 << 20), MqttEncoder.INSTANCE);
    private final Deque<MqttPublishMessage> early = new ArrayDeque<>();
    private final Socket socket;
    private int lastId;

    /** With a {@code session}, it is a persistent one. */
    CodecClient(int port, String device, String session, MqttProperties.MqttProperty<?>... more) throws IOException {
        socket = new Socket("127.0.0.1", port);
        socket.setSoTimeout(60_000);
        MqttProperties properties = properties(more);
        properties.add(new MqttProperties.IntegerProperty(
                MqttProperties.SESSION_EXPIRY_INTERVAL, session.isEmpty() ? 0 : 3600));
        send(MqttMessageBuilders.connect()
                .protocolVersion(MqttVersion.MQTT_5)
                .clientId(session)
                .cleanSession(session.isEmpty())
                .username(device)
                .password(ScriptedService.passwordOf(device).getBytes(UTF_8))
                .properties(properties)
                .build());
        assertThat(await(MqttConnAckMessage.class).variableHeader().connectReturnCode())
                .isEqualTo(MqttConnectReturnCode.CONNECTION_ACCEPTED);
    }

    static MqttProperties properties(MqttProperties.MqttProperty<?>... each) {
        MqttProperties properties = new MqttProperties();
        List.of(each).forEach(properties::add);
        return properties;
    }

    void subscribe(String filter) throws IOException {
        subscribe(filter, MqttSubscriptionOption.onlyFromQos(MqttQoS.AT_LEAST_ONCE));
    }

    void subscribe(String filter, MqttSubscriptionOption option, MqttProperties.MqttProperty<?>... more)
            throws IOException {
        send(MqttMessageBuilders.subscribe()
                .messageId(++lastId)
                .addSubscription(filter, option)
                .properties(properties(more))
                .build());
        await(MqttSubAckMessage.class);
    }

    void publish(String topic, String payload, boolean retained, MqttProperties.MqttProperty<?>... more)
            throws IOException {
        send(MqttMessageBuilders.publish()
                .messageId(++lastId)
                .topicName(topic)
                .qos(MqttQoS.AT_LEAST_ONCE)
                .retained(retained)
                .properties(properties(more))
                .payload(Unpooled.copiedBuffer(payload, UTF_8))
                .build());
        await(MqttPubAckMessage.class);
    }

    /** Acknowledges it. */
    MqttPublishMessage nextPacket() throws IOException {
        MqttPublishMessage publish = early.isEmpty() ? (MqttPublishMessage) read() : early.remove();
        if (publish.fixedHeader().qosLevel() != MqttQoS.AT_MOST_ONCE) {
            send(MqttMessageBuilders.pubAck()
                    .packetId(publish.variableHeader().packetId())
                    .build());
        }
        return publish;
    }

    /** As a {@code Mailbox} has it. */
    String next() throws IOException {
        MqttPublishMessage publish = nextPacket();
        return publish.variableHeader().topicName() + "=" + publish.payload().toString(UTF_8)
                + (publish.fixedHeader().isRetain() ? " retained" : "");
    }

    /** Those before {@code last}. */
    List<String> until(String last) throws IOException {
        List<String> messages = new ArrayList<>();
        for (String message = next(); !message.equals(last); message = next()) {
            messages.add(message);
        }
        return messages;
    }

    private <T> T await(Class<T> type) throws IOException {
        MqttMessage packet = read();
        for (; packet instanceof MqttPublishMessage publish; packet = read()) {
            early.add(publish);
        }
        return type.cast(packet);
    }

    private MqttMessage read() throws IOException {
        while (codec.inboundMessages().isEmpty()) {
            byte[] bytes = new byte[1 << 16];
            int count = socket.getInputStream().read(bytes);
            assertThat(count).as("the connection is open").isPositive();
            codec.writeInbound(Unpooled.wrappedBuffer(bytes, 0, count));
        }
        MqttMessage packet = codec.readInbound();
        if (!(packet instanceof MqttPublishMessage pooled)) {
            return packet;
        }
        MqttPublishMessage copy = pooled.replace(Unpooled.copiedBuffer(pooled.payload()));
        pooled.release();
        return copy;
    }

    private void send(MqttMessage packet) throws IOException {
        codec.writeOutbound(packet);
        ByteBuf bytes = codec.readOutbound();
        bytes.readBytes(socket.getOutputStream(), bytes.readableBytes()).release();
    }

    @Override
    public void close() throws IOException {
        socket.close();
        codec.finishAndReleaseAll();
    }
}
