package org.ubipri.prisec.client.internal.keys;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.protocol.ChannelKind;
import org.ubipri.prisec.spi.protocol.ReplayWindow;

class ForgottenKeysTest {
    private final ForgottenKeys forgotten = new ForgottenKeys(2);

    @Test
    void aKeyThatComesBackTakesOnlyNewCounters() throws Exception {
        forget(7, 5);
        forgotten.add(7, fingerprintOf(7), forgotten.windowFor(7, fingerprintOf(7), ChannelKind.EVENTS));

        ReplayWindow window = forgotten.windowFor(7, fingerprintOf(7), ChannelKind.EVENTS);

        assertThatThrownBy(() -> window.accept(5)).hasFieldOrPropertyWithValue("reason", Reason.TOO_OLD);
        window.accept(6);
    }

    @Test
    void aKeyWhoseTraceIsGoneTakesNone() throws Exception {
        for (long keyId = 7; keyId <= 9; keyId++) {
            forget(keyId, 5);
        }

        assertThatThrownBy(() -> forgotten
                        .windowFor(7, fingerprintOf(7), ChannelKind.EVENTS)
                        .accept(6))
                .hasFieldOrPropertyWithValue("reason", Reason.TOO_OLD);
        forgotten.windowFor(10, fingerprintOf(10), ChannelKind.EVENTS).accept(0);
    }

    @Test
    void anotherKeyWithTheIdOfAForgottenOneStartsAfresh() throws Exception {
        for (long keyId = 7; keyId <= 9; keyId++) {
            forget(keyId, 5);
        }

        forgotten.windowFor(7, fingerprintOf(107), ChannelKind.EVENTS).accept(0);
        forgotten.windowFor(9, fingerprintOf(109), ChannelKind.EVENTS).accept(0);

        assertThatThrownBy(() -> forgotten
                        .windowFor(9, fingerprintOf(9), ChannelKind.EVENTS)
                        .accept(5))
                .hasFieldOrPropertyWithValue("reason", Reason.TOO_OLD);
    }

    private static long fingerprintOf(long key) {
        return new Random(key).nextLong();
    }

    private void forget(long keyId, long counter) throws Exception {
        ReplayWindow window = forgotten.windowFor(keyId, fingerprintOf(keyId), ChannelKind.EVENTS);
        window.accept(counter);
        forgotten.add(keyId, fingerprintOf(keyId), window);
    }
}
