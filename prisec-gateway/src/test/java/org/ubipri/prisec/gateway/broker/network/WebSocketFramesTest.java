package org.ubipri.prisec.gateway.broker.network;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.testing.RawWebSocket.BINARY;
import static org.ubipri.prisec.gateway.testing.RawWebSocket.CLOSE;
import static org.ubipri.prisec.gateway.testing.RawWebSocket.UPGRADE;
import static org.ubipri.prisec.gateway.testing.RawWebSocket.frame;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;

/** The upgrade and the frames byte by byte, with a clock that the test turns. */
class WebSocketFramesTest {
    private static final int PING = 0x89;

    private final NetworkLimits network = NetworkLimits.of(DeviceLimits.DEFAULT);
    private final EmbeddedChannel channel = new EmbeddedChannel(new WebSocketUpgrade(network));

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 7, 1000, 1 << 20})
    void thePayloadsComeOutWhereverFramesAndReadsEnd(int readBytes) {
        Random random = new Random(readBytes);
        ByteArrayOutputStream sent = new ByteArrayOutputStream();
        ByteArrayOutputStream payloads = new ByteArrayOutputStream();
        sent.writeBytes(UPGRADE.getBytes(US_ASCII));
        for (int length : new int[] {0, 1, 5, 125, 126, 40_000, 65_536}) {
            for (int first : new int[] {BINARY, 0x02, 0x00, 0x80}) {
                byte[] payload = new byte[length];
                random.nextBytes(payload);
                payloads.writeBytes(payload);
                sent.writeBytes(frame(first, payload));
                sent.writeBytes(frame(random.nextBoolean() ? PING : 0x8a, new byte[random.nextInt(6)]));
            }
        }

        byte[] all = sent.toByteArray();
        for (int i = 0; i < all.length; i += readBytes) {
            send(Arrays.copyOfRange(all, i, Math.min(all.length, i + readBytes)));
        }

        assertThat(drain(channel.inboundMessages())).isEqualTo(payloads.toByteArray());
    }

    @Test
    void aFrameIsPassedOnBeforeItIsWhole() {
        upgrade();

        send(HexFormat.of().parseHex("82ff7fffffffffffffff" + "00000000" + "1020"));

        assertThat(drain(channel.inboundMessages())).containsExactly(0x10, 0x20);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /mqtt       | /                    | 101 | sec-websocket-protocol: mqtt
            /mqtt       | /ws?token=a%20b      | 101 | sec-websocket-protocol: mqtt
            ': mqtt'    | ': wamp, mqtt'       | 101 | sec-websocket-protocol: mqtt
            ': mqtt'    | ': mqttv3.1'         | 101 | sec-websocket-protocol: mqttv3.1
            ': Upgrade' | ': keep-alive, upgrade' | 101 | sec-websocket-protocol: mqtt
            ': mqtt'    | ': chat'             | 400 | subprotocol is mqtt
            -Protocol   | -Other               | 400 | subprotocol is mqtt
            -Key        | -Other               | 400 | This is an MQTT broker
            GET         | GOT                  | 400 | This is an MQTT broker
            ' HTTP/1.1' | ''                   | 400 | This is an MQTT broker
            ': 13'      | ': 8'                | 426 | sec-websocket-version: 13
            Sec-WebSocket | X                  | 426 | This is an MQTT broker
            """)
    void answersAnUpgradeAsHttpWants(String usual, String changed, int status, String words) {
        send(UPGRADE.replace(usual, changed).getBytes(US_ASCII));

        assertThat(answered()).startsWith("HTTP/1.1 " + status).contains(words);
        assertThat(channel.isOpen()).isEqualTo(status == 101);
        assertThat(refusals("not_mqtt")).isEqualTo(status == 101 ? 0 : 1);
    }

    @Test
    void anUpgradeIsBoundedInSize() {
        send(("GET / HTTP/1.1\r\nCookie: " + "x".repeat(WebSocketUpgrade.MAX_BYTES)).getBytes(US_ASCII));

        assertThat(answered()).startsWith("HTTP/1.1 431");
        assertThat(channel.isOpen()).isFalse();
        assertThat(refusals("too_large")).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void neitherASlowUpgradeNorPingsPutOffTheLogin(boolean upgraded) {
        channel.freezeTime();
        channel.pipeline().addLast(new InboundFlowControl(channel, network));
        send((upgraded ? UPGRADE : "GET /").getBytes(US_ASCII));

        for (int second = 0; second < 30; second++) {
            send(upgraded ? frame(PING, new byte[0]) : new byte[] {'a'});
            channel.advanceTimeBy(1, SECONDS);
            channel.runPendingTasks();
        }

        assertThat(channel.isOpen()).isFalse();
        assertThat(refusals("too_slow")).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            a close,                 888000000000,                 1000
            text,                    818100000000,                 1003
            no mask,                 820110,                       1002
            a reserved bit,          c28100000000,                 1002
            an unknown kind,         838000000000,                 1002
            a stray continuation,    808000000000,                 1002
            a message in a message,  028000000000828000000000,     1002
            a ping in fragments,     098000000000,                 1002
            a long ping,             89fe007e,                     1002
            a length with its top bit, 82ff800000000000000000000000, 1002
            """)
    void closesWithTheStatusThatFits(String what, String hex, int status) {
        channel.pipeline().addLast(new InboundFlowControl(channel, network));
        upgrade();

        send(HexFormat.of().parseHex(hex));

        assertThat(channel.isOpen()).isFalse();
        ByteBuf goodbye = Unpooled.wrappedBuffer(drain(channel.outboundMessages()));
        assertThat(goodbye.getUnsignedByte(0)).isEqualTo((short) CLOSE);
        assertThat(goodbye.getUnsignedShort(2)).isEqualTo(status);
    }

    @Test
    void aClientThatDoesNotReadIsOwedOnlyItsLatestPong() {
        upgrade();
        List<ChannelPromise> stuck = new ArrayList<>();
        channel.pipeline().addFirst(new ChannelOutboundHandlerAdapter() {
            @Override
            public void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) {
                stuck.add(promise);
                ctx.write(message);
            }
        });

        for (int i = 1; i <= 100; i++) {
            send(frame(PING, new byte[] {(byte) i}));
        }
        stuck.get(0).setSuccess();

        assertThat(drain(channel.outboundMessages())).containsExactly(0x8a, 1, 1, 0x8a, 1, 100);
    }

    @Test
    void aPingIsNoSignOfLifeForMqtt() {
        upgrade();
        AtomicInteger reads = new AtomicInteger();
        channel.pipeline().addLast(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelReadComplete(ChannelHandlerContext ctx) {
                reads.incrementAndGet();
            }
        });

        send(frame(PING, new byte[1]));
        assertThat(reads).hasValue(0);
        send(frame(BINARY, new byte[1]));
        assertThat(reads).hasValue(1);
    }

    private void upgrade() {
        send(UPGRADE.getBytes(US_ASCII));
        assertThat(answered()).startsWith("HTTP/1.1 101");
    }

    private void send(byte[] bytes) {
        channel.writeInbound(Unpooled.wrappedBuffer(bytes));
    }

    private String answered() {
        return new String(drain(channel.outboundMessages()), US_ASCII);
    }

    private double refusals(String reason) {
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        network.refusals().bindTo(registry);
        return registry.get("prisec.broker.refusals")
                .tag("reason", reason)
                .functionCounter()
                .count();
    }

    private static byte[] drain(Queue<Object> buffers) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        while (buffers.poll() instanceof ByteBuf next) {
            bytes.writeBytes(ByteBufUtil.getBytes(next));
            next.release();
        }
        return bytes.toByteArray();
    }
}
