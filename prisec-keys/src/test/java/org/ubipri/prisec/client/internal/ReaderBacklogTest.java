package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.access.AccessLevel.BASIC;
import static org.ubipri.prisec.access.AccessLevel.BLOCKED;
import static org.ubipri.prisec.client.internal.Simulation.bytes;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.internal.Simulation.Sent;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.ReplayWindow;
import org.ubipri.prisec.spi.protocol.WireWriter;

/** A reader that comes back to many messages gets each that it may read. */
class ReaderBacklogTest {
    private final Simulation home = new Simulation(new MemoryStore(), new DeviceLimits(100_000, 100_000, 100_000));
    private Peer writer;
    private Peer reader;

    @BeforeEach
    void furnish() {
        home.channel("a", "a/#", "events", "");
        writer = home.enter("writer", BASIC);
        reader = home.enter("reader", BASIC).listening("#");
    }

    @Test
    void twoHundredMessagesUnderFarKeysComeThroughFourThousandUnderUnknownAndRevokedOnes() {
        home.peers.remove(reader);
        home.enter("leaver", BASIC).close();
        List<Sent> good = underKeysOfTheirOwn("writer", 200);
        List<Sent> revoked = underKeysOfTheirOwn("leaver", 1400);
        home.level("leaver", BLOCKED);
        home.peers.add(reader);
        writer.send("a/x", "newest");
        home.requests.clear();

        Random random = new Random(1);
        for (int i = 0; i < 200; i++) {
            revoked.subList(7 * i, 7 * i + 7).forEach(home::broadcast);
            IntStream.range(0, 13).forEach(junk -> home.broadcast(madeUp(random.nextLong())));
            home.broadcast(good.get(i));
        }
        long start = home.now;
        home.settle();
        home.settle();

        assertThat(reader.texts().subList(1, reader.texts().size()))
                .isEqualTo(IntStream.range(0, 200).mapToObj(Integer::toString).toList());
        assertThat(reader.reasons()).hasSize(4000).containsOnly(Reason.REVOKED, Reason.UNKNOWN_KEY);
        assertThat(home.requests).hasSizeLessThan(200 + 1400 + 50);
        assertThat(home.requests.size() - 200L).isLessThanOrEqualTo(1000 + (home.now - start) / 20);
    }

    @Test
    void theIdsOfDestroyedKeysAreRefusedTogether() {
        home.channel("brief", "brief/#", "events", "'retentionSeconds': 1");
        for (int i = 0; i < 100; i++) {
            writer.send("brief/x", "gone");
            long keyId = home.last().keyId();
            home.change(site -> site.retireKey(keyId));
        }
        home.pass(2000);
        writer.send("a/x", "newest");
        reader = home.restart(reader).listening("#");
        home.requests.clear();

        for (int id = 100; id > 0; id--) {
            home.broadcast(madeUp(id));
            home.flush();
        }

        assertThat(reader.reasons()).hasSize(100).containsOnly(Reason.UNKNOWN_KEY);
        assertThat(home.requests).hasSize(1);
    }

    @Test
    void aTopicWhoseQueueIsFarBehindAnotherUnderTheSameKeyStillOpensOnce() {
        home.peers.remove(reader);
        writer.send("a/slow", "first");
        writer.send("a/slow", "second");
        List<Sent> slow = List.copyOf(home.wire);
        home.peers.add(reader);
        for (int i = 0; i < ReplayWindow.SIZE + 100; i++) {
            writer.enqueue("a/quick", bytes("quick"), MessageType.LIVE);
        }
        home.settle();

        slow.forEach(home::inject);
        slow.forEach(home::inject);
        home.inject(home.wire.get(2));

        assertThat(reader.texts()).hasSize(ReplayWindow.SIZE + 102).endsWith("first", "second");
        assertThat(reader.reasons()).containsExactly(Reason.TOO_OLD, Reason.TOO_OLD, Reason.TOO_OLD);
    }

    private List<Sent> underKeysOfTheirOwn(String device, int count) {
        List<Sent> sent = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Peer process = home.start(device);
            process.enqueue("a/x", bytes(Integer.toString(i)), MessageType.LIVE);
            home.flush();
            process.close();
            sent.add(home.last());
        }
        return sent;
    }

    private static Sent madeUp(long keyId) {
        return new Sent(
                "a/x", new WireWriter().u8(0xB0).var(keyId).bytes(new byte[20]).toBytes());
    }
}
