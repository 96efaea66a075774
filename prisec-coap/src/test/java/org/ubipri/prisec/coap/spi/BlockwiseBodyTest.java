package org.ubipri.prisec.coap.spi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.spi.protocol.BadFrameException;

class BlockwiseBodyTest {
    @ParameterizedTest
    @CsvSource({"0, 16, 0", "4096, 1024, 4096", "4097, 16, 8192", "10000, 5000, 12288"})
    void joinsBlocksAndGrowsOnlyWithThem(int length, int blockSize, int capacity) {
        byte[] whole = new byte[length];
        new Random(length).nextBytes(whole);
        BlockwiseBody body = new BlockwiseBody();
        for (int offset = 0; offset < length; offset += blockSize) {
            body.append(Arrays.copyOfRange(whole, offset, Math.min(length, offset + blockSize)));
        }

        assertThat(body.toBytes()).isEqualTo(whole);
        assertThat(body.capacity()).isEqualTo(capacity);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4, 10, 16, 64})
    void theSlicesOfANotificationJoinToItsBody(int size) throws BadFrameException {
        Notification sent = new Notification("home/lock", "a sealed message".getBytes(UTF_8));
        BlockwiseBody body = new BlockwiseBody();
        while (body.length() < sent.length()) {
            body.append(sent.slice(body.length(), size));
        }
        Notification received = Notification.parse(body.toBytes());

        assertThat(received.topic()).isEqualTo("home/lock");
        assertThat(received.frame()).isEqualTo(sent.frame());
    }
}
