package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.access.AccessLevel.ADMIN;
import static org.ubipri.prisec.access.AccessLevel.ADVANCED;
import static org.ubipri.prisec.access.AccessLevel.BASIC;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.internal.Simulation.Sent;
import org.ubipri.prisec.keys.spi.access.PolicyEffect;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.spi.protocol.Declaration;
import org.ubipri.prisec.suite.Suite;

class SuitesOnChannelsTest {
    private final Simulation home = new Simulation();
    private Peer reader;

    @BeforeEach
    void furnish() {
        home.declares = Declaration.NONE;
        home.channel("all", "all/#", "events", "");
        home.channel("addressed", "to/{reader}", "events", "");
        reader = home.enter("reader", ADMIN).listening("#");
    }

    @ParameterizedTest
    @EnumSource(Suite.class)
    void everySuiteServesAsLinkAndAsKey(Suite suite) {
        Peer writer = home.enter("writer", BASIC, only(suite));

        writer.send("all/x", "");

        assertThat(writer.secrets.suite()).isEqualTo(suite);
        assertThat(reader.lastMessage().suite()).isEqualTo(suite);
        assertThat(reader.lastMessage().writer()).isEqualTo("writer");
        assertThat(reader.lastMessage().payload()).isEmpty();
    }

    @Test
    void liveTrafficFollowsLevelPlaceAndPolicy() {
        Peer writer = home.enter("writer", BASIC, only(Suite.AES_128_GCM, Suite.AES_192_GCM, Suite.AES_256_GCM));
        writer.send("all/x", "basic");
        home.level("writer", ADVANCED);
        writer.send("all/x", "advanced");
        home.change(site -> site.putPolicy(denying(Suite.AES_192_GCM)));
        writer.send("all/x", "denied");
        home.change(site -> site.putPolicy(Policy.defaults()));
        home.change(site -> site.putEnvironment(new Environment("home", EnvironmentType.PUBLIC)));
        home.level("writer", BASIC);
        writer.send("all/x", "public");

        assertThat(reader.messages)
                .extracting(message -> message.suite().keyBits())
                .containsExactly(128, 192, 256, 192);
        assertThat(reader.rejections).isEmpty();
    }

    @Test
    void theHigherOfWriterAndReadLevelCountsUnlessTheChannelSaysOtherwise() {
        Peer writer = home.enter("writer", BASIC, only(Suite.AES_128_GCM, Suite.AES_192_GCM, Suite.AES_256_GCM));
        home.channel("all", "all/#", "events", "'read': 'ADMIN'");
        writer.send("all/x", "for admins");
        home.channel("all", "all/#", "events", "'read': 'ADMIN', 'protectAs': 'ADVANCED'");
        writer.send("all/x", "as advanced");

        assertThat(reader.messages).extracting(Message::suite).containsExactly(Suite.AES_256_GCM, Suite.AES_192_GCM);
    }

    @Test
    void aDeviceTooWeakForItsLevelIsRefused() {
        assertThat(home.enter("weak", ADMIN, only(Suite.ACORN_128)).send("all/x", "no"))
                .isEqualTo(Reason.NO_SUITE);
    }

    @Test
    void noKeyTravelsOnALinkWithAShorterOne() {
        Peer writer = home.enter("writer", ADMIN, only(Suite.AES_128_GCM));
        home.device("writer", only(Suite.AES_128_GCM, Suite.AES_256_GCM));

        assertThat(writer.send("all/x", "no")).isEqualTo(Reason.NO_SUITE);

        home.issueCredentials("writer");
        assertThat(home.restart(writer).send("all/x", "yes")).isNull();
    }

    @Test
    void writersMoveToASuiteThatAListenerHasAndAListenerThatLeavesNoneIsRefused() {
        Peer writer = home.enter("writer", BASIC);
        home.enter("small", BASIC, only(Suite.ASCON_AEAD128));
        writer.send("all/x", "one");

        Peer small = home.start("small").listening("all/#");
        Peer other = home.enter("other", BASIC, only(Suite.ACORN_128)).listening("all/#");
        writer.send("all/x", "two");

        assertThat(small.texts()).containsExactly("two");
        assertThat(reader.lastMessage().suite()).isEqualTo(Suite.ASCON_AEAD128);
        assertThat(other.reasons()).containsExactly(Reason.NO_SUITE);
    }

    @Test
    void anEarlierListenerNeverLocksOutAWriter() {
        Peer small = home.enter("small", BASIC, only(Suite.ASCON_AEAD128)).listening("all/#");

        assertThat(home.enter("admin", ADMIN).send("all/x", "strong")).isNull();

        assertThat(reader.lastMessage().suite().keyBits()).isEqualTo(256);
        assertThat(small.reasons()).containsExactly(Reason.NO_SUITE);
    }

    @Test
    void anAddressedReaderGetsASuiteThatItHasWithoutListening() {
        home.enter("lock", BASIC, only(Suite.SPECK128_256_GCM));

        reader.send("to/lock", "open");
        Peer lock = home.start("lock").listening("to/lock");
        home.inject(home.last());

        assertThat(lock.lastMessage().suite()).isEqualTo(Suite.SPECK128_256_GCM);
    }

    @Test
    void aPayloadBeyondCcmGetsAnotherKeyAndSizesDoNotMakeKeysFlap() {
        home.channel("all", "all/#", "events", "'suites': ['AES-128-CCM-8']");
        Peer writer = home.enter("writer", BASIC);
        writer.send("all/x", "small");
        assertThat(writer.send("all/x", "x".repeat(65_535))).isNull();
        assertThat(writer.send("all/x", "x".repeat(65_536))).isEqualTo(Reason.NO_SUITE);

        home.channel("all", "all/#", "events", "");
        home.wire.clear();
        for (int size : new int[] {100_000, 1, 100_000, 1}) {
            assertThat(writer.send("all/x", "x".repeat(size))).isNull();
        }
        assertThat(home.wire.stream().map(Sent::keyId).distinct()).hasSize(1);
    }

    @Test
    void aWaveringBatteryChangesTheKeyOnce() {
        home.channel(
                "big",
                "big/#",
                "events",
                "'leaseSeconds': 10, 'readers': ['writer'], 'suites': ['SPECK128-256-GCM', 'CHACHA20-POLY1305']");
        Peer writer = home.enter("writer", ADMIN, "{'profile': {'base': 'armv8-no-aes', 'onBattery': false}}");
        writer.listening("big/#").send("big/x", "x".repeat(10 << 20));

        for (int percent : new int[] {21, 20, 21, 19, 25, 20, 30}) {
            writer.battery = percent;
            home.pass(11_000);
            writer.send("big/x", "reading");
        }

        assertThat(home.eventCodes(Event.Type.RETIREMENT)).containsExactly("SELECTION_CHANGED");
        assertThat(writer.messages.get(0).suite()).isEqualTo(Suite.CHACHA20_POLY1305);
        assertThat(writer.lastMessage().suite()).isEqualTo(Suite.SPECK128_256_GCM);
    }

    @Test
    void aPreviewNamesWhoWouldChangeOrBeLockedOutAndSavesNothing() {
        home.change(site -> site.deleteChannel("addressed"));
        home.enter("moves", BASIC, only(Suite.AES_128_GCM, Suite.AES_256_GCM));
        home.enter("stuck", BASIC, only(Suite.AES_128_GCM));

        List<PolicyEffect> effects = home.service.administer("test", site -> site.preview(denying(Suite.AES_128_GCM)));

        assertThat(effects)
                .containsExactly(
                        new PolicyEffect("moves", "all", Role.WRITER, Suite.AES_128_GCM, Suite.AES_256_GCM),
                        new PolicyEffect("stuck", "all", Role.WRITER, Suite.AES_128_GCM, null),
                        new PolicyEffect("stuck", "all", Role.READER, null, null));
        assertThat(home.eventCodes(Event.Type.CHANGE)).doesNotContain("POLICY_SAVED");
    }

    private static Policy denying(Suite suite) {
        return Policy.parse("{\"deny\": [\"" + suite + "\"]}");
    }

    private static String only(Suite... suites) {
        List<String> names =
                List.of(suites).stream().map(suite -> "'" + suite + "'").toList();
        return "{'profile': 'redmi-note-3', 'suites': " + names + "}";
    }
}
