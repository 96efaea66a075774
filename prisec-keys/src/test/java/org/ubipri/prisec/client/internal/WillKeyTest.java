package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.client.internal.Simulation.bytes;

import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.client.internal.Simulation.Sent;
import org.ubipri.prisec.client.internal.keys.WillKey;
import org.ubipri.prisec.spi.protocol.MessageType;

class WillKeyTest {
    /** Only the will hears the hint, as when the writer has dropped that key for others. */
    @Test
    void aHintThatOvertakesAnOlderRenewalIsHeeded() {
        Simulation home = new Simulation();
        home.channel("state", "state/#", "state", "");
        Peer writer = home.enter("writer", AccessLevel.BASIC);
        WillKey will = writer.session.will;
        AtomicBoolean outdated = new AtomicBoolean();
        will.onSealing(() -> outdated.set(true));
        OutgoingMessage sealed = writer.enqueue("state/status", bytes("offline"), MessageType.WILL);
        home.settle();
        home.hintsFlow = false;
        home.downDelay = () -> 400;
        will.onReconnect();
        home.flush();

        home.level("writer", AccessLevel.BLOCKED);
        will.onHint(new Sent(sealed.topic, sealed.outcome.get()).keyId());
        for (int step = 0; step < 30; step++) {
            home.pass(100);
        }

        assertThat(outdated).isTrue();
    }
}
