package org.ubipri.prisec.shared;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.protocol.KeyUsage;
import org.ubipri.prisec.suite.Strength;
import org.ubipri.prisec.suite.Suite;

class SharedSecretTest {
    private static final byte[] READING = {2, 1, 5};

    private final SharedSecret secret = SharedSecret.generate();
    private final Sealer sealer = secret.sealer(Suite.SPECK128_128_GCM);
    private final Opener opener = secret.opener(new Strength(128, 64));

    @ParameterizedTest
    @EnumSource
    void everySuiteOpensOnceAndNoAlteredByteDoes(Suite suite) {
        byte[] envelope = secret.sealer(suite).seal("home/küche", READING);
        for (int at = 0; at < envelope.length; at++) {
            byte[] altered = envelope.clone();
            altered[at] ^= 1;
            byte[] cut = Arrays.copyOf(envelope, at);
            assertThatThrownBy(() -> opener.open("home/küche", altered)).isInstanceOf(PrisecException.class);
            assertThatThrownBy(() -> opener.open("home/küche", cut)).isInstanceOf(PrisecException.class);
        }
        assertThat(opener.open("home/küche", envelope)).isEqualTo(READING);
        assertFails(Reason.DUPLICATE, () -> opener.open("home/küche", envelope));
    }

    @Test
    void worksInTheCallersBufferWithoutAllocatingAndLeavesNoReplayInIt() {
        byte[] buffer = new byte[5 + READING.length + Sealer.MAX_OVERHEAD_BYTES];
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = 0;
        for (int i = 0; i < 2000; i++) {
            before = i == 1000 ? threads.getCurrentThreadAllocatedBytes() : before;
            int length = sealer.seal("door", READING, 0, READING.length, buffer, 5);
            opener.open("door", buffer, 5, length, buffer, 1);
        }
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(8 * 1000);
        assertThat(Arrays.copyOfRange(buffer, 1, 4)).isEqualTo(READING);

        byte[] envelope = sealer.seal("door", READING);
        assertThat(opener.open("door", envelope, 0, envelope.length, buffer, 0)).isEqualTo(3);
        assertFails(Reason.DUPLICATE, () -> opener.open("door", envelope, 0, envelope.length, buffer, 0));
        assertThat(buffer).startsWith(0, 0, 0);
    }

    @Test
    void eachRejectionIsNamed() {
        byte[] envelope = sealer.seal("door", READING);
        assertFails(Reason.BAD_TAG, () -> opener.open("window", envelope));
        assertFails(Reason.WRONG_TOPIC, () -> opener.open("x".repeat(2000), envelope));
        assertFails(Reason.NOT_SEALED, () -> opener.open("door", READING));
        assertFails(Reason.TOO_WEAK, () -> secret.opener(new Strength(192, 128)).open("door", envelope));
        assertFails(
                Reason.BAD_TAG,
                () -> SharedSecret.generate().opener(new Strength(128, 64)).open("door", envelope));
        assertFails(
                Reason.TOO_WEAK,
                () -> secret.opener(new Strength(128, 128))
                        .open("door", secret.sealer(Suite.AES_256_CCM_8).seal("door", READING)));
        assertFails(Reason.TOO_LARGE, () -> secret.sealer(Suite.AES_128_CCM_8).seal("door", new byte[65_536]));
        assertThatThrownBy(() -> sealer.seal("home/+", READING)).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void noTwoEnvelopesShareAHeaderAcrossThreadsOrSealers() {
        List<Sealer> sealers = List.of(sealer, secret.sealer(Suite.SPECK128_128_GCM));
        assertThat(IntStream.range(0, 4000)
                        .parallel()
                        .mapToObj(i -> sealers.get(i % 2).seal("door", new byte[0]))
                        .map(envelope -> ByteBuffer.wrap(envelope, 0, envelope.length - 16))
                        .distinct())
                .hasSize(4000);
    }

    @Test
    void neitherJunkNorOtherSealersMakeItForgetAMessage() {
        byte[] envelope = sealer.seal("door", READING);
        opener.open("door", envelope);
        Random random = new Random(5);
        for (int i = 0; i < 11_000; i++) {
            byte[] junk = envelope.clone();
            ByteBuffer.wrap(junk).putLong(2, random.nextLong());
            assertFails(Reason.BAD_TAG, () -> opener.open("door", junk));
        }
        for (int i = 0; i < 1000; i++) {
            opener.open("door", secret.sealer(Suite.LEA_128_GCM).seal("door", READING));
        }
        assertFails(Reason.DUPLICATE, () -> opener.open("door", envelope));
    }

    @Test
    void aKeyWearsOutByMessagesOrByBytes() {
        KeyUsage many = new KeyUsage();
        KeyUsage large = new KeyUsage();
        assertThat(IntStream.generate(() -> 1)
                        .takeWhile(size -> !many.isWornOut())
                        .mapToLong(many::takeCounter)
                        .max())
                .hasValue((1 << 24) - 1);
        assertThat(IntStream.generate(() -> 1 << 24)
                        .takeWhile(size -> !large.isWornOut())
                        .mapToLong(large::takeCounter)
                        .max())
                .hasValue((1 << 12) - 1);
    }

    @Test
    void theSecretReadsAsPeopleSaveItAndNeverPrints() {
        String hex = secret.exposeHex();
        assertThat(SharedSecret.parse("\uFEFF " + hex.toUpperCase(Locale.ROOT) + "\r\n")
                        .exposeHex())
                .isEqualTo(hex);
        assertThat(secret + " " + sealer + " " + opener).doesNotContain(hex.substring(0, 12));
        assertThatThrownBy(() -> SharedSecret.parse("hunter2"))
                .hasMessage("shared secret: expected 64 hex digits, but found 7");
    }

    private static void assertFails(Reason reason, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        PrisecException.class, e -> assertThat(e.reason()).isEqualTo(reason));
    }
}
