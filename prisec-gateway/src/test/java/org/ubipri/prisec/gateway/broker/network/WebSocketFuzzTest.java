package org.ubipri.prisec.gateway.broker.network;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.gateway.testing.RawWebSocket;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;

/** Whatever a client sends, nothing is thrown, and what passes does not depend on where a read ends. */
class WebSocketFuzzTest {
    static Stream<byte[]> webSockets() {
        String upgrade = HexFormat.of().formatHex(RawWebSocket.upgrade());
        return Stream.of(
                        upgrade + "028101020304" + "11" + "8981010203040a" + "80fe000101020304" + "22" + "888000000000",
                        upgrade + "82ff000000000000000501020304" + "1122334455")
                .map(HexFormat.of()::parseHex);
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void webSockets(byte[] stream) {
        assertThat(passed(stream, 3)).isEqualTo(passed(stream, stream.length));
    }

    private static String passed(byte[] stream, int readBytes) {
        EmbeddedChannel channel = new EmbeddedChannel(new WebSocketUpgrade(NetworkLimits.of(DeviceLimits.DEFAULT)));
        for (int i = 0; i < stream.length && channel.isOpen(); i += readBytes) {
            channel.writeInbound(Unpooled.copiedBuffer(stream, i, Math.min(readBytes, stream.length - i)));
        }
        StringBuilder passed = new StringBuilder();
        channel.inboundMessages().forEach(bytes -> passed.append(ByteBufUtil.hexDump((ByteBuf) bytes)));
        channel.finishAndReleaseAll();
        return passed.toString();
    }
}
