package org.ubipri.prisec.gateway.broker.network;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.mqtt.MqttConnectMessage;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttSubscribeMessage;
import io.netty.handler.codec.mqtt.MqttUnsubscribeMessage;
import io.netty.util.ReferenceCountUtil;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisNames;

/** Whatever the decoder lets through reaches Artemis in names that mean nothing to it, and comes back as it was. */
class RewriterFuzzTest {
    private static final Pattern HARMLESS = Pattern.compile("(\\$share/share=[\\w-]+/)?t/[\\w/+#-]+");
    private static final String CONNECT_3 = "101700044d5154540406000000016300032e2a2f000178";
    private static final String CONNECT_5 =
            "102100044d5154540506003c" + "0811ffffffff220005" + "000163" + "051800000000" + "000177000178";

    static Stream<byte[]> clientPackets() {
        return Stream.of(
                        CONNECT_3 + "320a0005612e2f2f5f000178" + "820f0001000a2473686172652f672f2301",
                        CONNECT_5 + "30080002c3bc02010178" + "a20800010000032b2f2a")
                .map(HexFormat.of()::parseHex);
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void clientPackets(byte[] stream) {
        EmbeddedChannel channel = new EmbeddedChannel(new MqttDecoder(1 << 16, 1024));
        channel.writeInbound(Unpooled.wrappedBuffer(stream));
        for (MqttMessage packet = channel.readInbound(); packet != null; packet = channel.readInbound()) {
            if (packet.decoderResult().isSuccess()) {
                check(packet);
            }
            ReferenceCountUtil.release(packet);
        }
        channel.finishAndReleaseAll();
    }

    private static void check(MqttMessage packet) {
        MqttMessage rewritten = PacketRewriter.incoming(packet, Integer.MAX_VALUE);
        if (packet instanceof MqttConnectMessage asked) {
            MqttConnectMessage connect =
                    PacketRewriter.connect(asked, "lock", asked.payload().clientIdentifier());
            assertThat(connect.payload().clientIdentifier()).matches("(lock@[\\w-]+)?");
            assertThat(connect.variableHeader().keepAliveTimeSeconds()).isPositive();
            if (asked.variableHeader().isWillFlag()) {
                assertThat(connect.payload().willTopic()).isEqualTo("will");
            }
        } else if (rewritten instanceof MqttPublishMessage publish) {
            String topic = ((MqttPublishMessage) packet).variableHeader().topicName();
            assertThat(publish.variableHeader().topicName()).isEqualTo("in");
            assertThat(ArtemisNames.address(topic)).matches("t(\\.[\\w-]+)+");
            assertThat(ArtemisNames.original(ArtemisNames.address(topic))).isEqualTo(topic);
        } else if (rewritten instanceof MqttSubscribeMessage subscribe) {
            subscribe
                    .payload()
                    .topicSubscriptions()
                    .forEach(each -> assertThat(each.topicFilter()).matches(HARMLESS));
        } else if (rewritten instanceof MqttUnsubscribeMessage unsubscribe) {
            unsubscribe.payload().topics().forEach(filter -> assertThat(filter).matches(HARMLESS));
        }
    }
}
