package org.ubipri.prisec.spi.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.spi.protocol.MessageCipher.NO_BINDING;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.spi.crypto.Ciphers;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.suite.Suite;

@Tag("ciphers")
class CallersBuffersTest {
    private static final String TOPIC = "home/hall/temperature";
    private static final byte[] PAYLOAD = "21.5 and falling".getBytes(UTF_8);

    @ParameterizedTest
    @EnumSource(Suite.class)
    void oneBufferServesPayloadAndFrame(Suite suite) throws Exception {
        KeyMaterial key = KeyMaterial.random(suite.keyBits());
        byte[] expected = new MessageCipher(300, suite, key).seal(MessageType.LIVE, 7, 0, TOPIC, NO_BINDING, PAYLOAD);
        MessageCipher cipher = new MessageCipher(300, suite, key);
        byte[] buffer = new byte[100];
        System.arraycopy(PAYLOAD, 0, buffer, 5, 16);

        int length = cipher.seal(7, 0, TOPIC, NO_BINDING, buffer, 5, 16, buffer, 5);
        assertThat(Arrays.copyOfRange(buffer, 5, 5 + length)).isEqualTo(expected);

        Envelope envelope = new Envelope().read(buffer, 5, length);
        assertThat(envelope.counter()).isEqualTo(7);
        assertThat(cipher.open(envelope, TOPIC, NO_BINDING, buffer, 0)).isEqualTo(16);
        assertThat(buffer).startsWith(PAYLOAD);
    }

    /** Off the fast path AES-GCM may be the provider's, which allocates. */
    static Stream<Suite> ourOwnSuites() {
        return Stream.of(Suite.values())
                .filter(suite -> Ciphers.isOnFastPath() || !suite.name().matches("AES.*GCM"));
    }

    @ParameterizedTest
    @MethodSource("ourOwnSuites")
    void aWholeMessageAllocatesNothing(Suite suite) throws Exception {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        MessageCipher cipher = new MessageCipher(1, suite, KeyMaterial.random(suite.keyBits()));
        ReplayWindow window = ReplayWindow.anyOrder();
        Envelope envelope = new Envelope();
        byte[] frame = new byte[16 + Envelope.MAX_OVERHEAD_BYTES];
        byte[] opened = new byte[16];

        // The JVM allocates while it links, so one clean hundred is what is asked for.
        long least = Long.MAX_VALUE;
        for (long counter = 0; counter < 2000 && least > 0; ) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 100; i++) {
                int length = cipher.seal(counter++, 0, TOPIC, NO_BINDING, PAYLOAD, 0, 16, frame, 0);
                cipher.open(envelope.read(frame, 0, length), TOPIC, NO_BINDING, opened, 0);
                window.accept(envelope.counter());
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }

        assertThat(least).isZero();
        assertThat(opened).isEqualTo(PAYLOAD);
    }

    @Test
    void aShortBufferIsRefusedUntouched() throws Exception {
        MessageCipher cipher = new MessageCipher(1, Suite.ASCON_AEAD128, KeyMaterial.random(128));
        Envelope envelope = Envelope.parse(cipher.seal(MessageType.LIVE, 0, 0, TOPIC, NO_BINDING, PAYLOAD));
        byte[] small = new byte[20];

        assertThatThrownBy(() -> cipher.seal(1, 0, TOPIC, NO_BINDING, PAYLOAD, 0, 16, small, 0))
                .hasMessage("a frame of 35 bytes at 0 does not fit in 20");
        assertThatThrownBy(() -> cipher.open(envelope, TOPIC, NO_BINDING, small, 5))
                .hasMessage("16 bytes at 5 do not fit in 20");
        assertThat(small).containsOnly(0);
    }

    @Test
    void anEnvelopeEndsWhereItsCallerSays() {
        byte[] frame = new MessageCipher(1, Suite.ASCON_AEAD128, KeyMaterial.random(128))
                .seal(MessageType.LIVE, 0, 0, TOPIC, NO_BINDING, PAYLOAD);

        Stream.of(0, 1, 2, 10)
                .forEach(length -> assertThatThrownBy(() -> new Envelope().read(frame, 0, length))
                        .isInstanceOf(BadFrameException.class));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "plain", "home/küche", "\u0100", "温度/🌡"})
    void textIsUtf8WhateverItsLetters(String piece) throws Exception {
        for (String text : new String[] {piece, piece.repeat(60)}) {
            WireReader written = new WireReader(new WireWriter().u8(9).str(text).toBytes(), 1);

            assertThat(written.str()).isEqualTo(text);
            assertThat(written.remaining()).isZero();
        }
    }
}
