package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.access.AccessLevel.ADMIN;
import static org.ubipri.prisec.access.AccessLevel.BASIC;
import static org.ubipri.prisec.client.internal.RawClient.bitsOf;
import static org.ubipri.prisec.suite.Suite.ACORN_128;
import static org.ubipri.prisec.suite.Suite.AES_128_GCM;
import static org.ubipri.prisec.suite.Suite.AES_256_GCM;
import static org.ubipri.prisec.suite.Suite.ASCON_AEAD128;
import static org.ubipri.prisec.suite.Suite.CHACHA20_POLY1305;
import static org.ubipri.prisec.suite.Suite.LEA_128_GCM;
import static org.ubipri.prisec.suite.Suite.SPECK128_128_GCM;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.spi.access.AccessReport;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.Declaration;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.suite.Suite;

/** Clients that say which suites they have, beside a writer that would choose SPECK. */
class DeclaredSuitesTest {
    private static final String NO_AES = "{'profile': 'armv8-no-aes'}";
    private static final LinkReply OK = new LinkReply.Ok();
    private static final LinkReply NO_SUITE = new LinkReply.Refused(Reason.NO_SUITE);
    private static final long UNKNOWN_SUITE = 1L << 63;

    private final Simulation home = new Simulation();
    private Peer writer;
    private Peer witness;
    private long runs;

    @BeforeEach
    void furnish() {
        home.channel("all", "all/{writer}", "state", "");
        writer = home.enter("writer", BASIC, NO_AES);
        witness = home.enter("witness", BASIC, NO_AES);
        writer.declares = witness.declares = Declaration.NONE;
        witness.listening("all/#");
        home.enter("small", BASIC, NO_AES);
    }

    @Test
    void aListenerThatNarrowsMovesTheWriterAndIsRefusedTheEarlierKey() {
        assertThat(suiteOfNextMessage()).isEqualTo(SPECK128_128_GCM);
        long earlier = home.last().keyId();
        RawClient small = start("small", CHACHA20_POLY1305);

        assertThat(small.listen("all/#")).isEqualTo(OK);

        assertThat(suiteOfNextMessage()).isEqualTo(CHACHA20_POLY1305);
        assertThat(suiteOf(small.read(home.last().keyId()))).isEqualTo(CHACHA20_POLY1305);
        assertThat(small.read(earlier)).isEqualTo(NO_SUITE);
        assertThat(lastRefusal()).isEqualTo("READ all/writer in SPECK128-128-GCM; its client has CHACHA20-POLY1305");
    }

    @Test
    void aWriterGetsASuiteThatItDeclaresAndUnknownOnesAreIgnored() {
        RawClient small = start("small", bitsOf(List.of(AES_256_GCM)) | UNKNOWN_SUITE);

        assertThat(suiteOf(small.write("all/small"))).isEqualTo(AES_256_GCM);
        assertThat(explain("small", "all/small").selection().suite()).isEqualTo(AES_256_GCM);
    }

    @Test
    void aClientWithOnlyUnknownSuitesHasNone() {
        RawClient small = start("small", UNKNOWN_SUITE);

        assertThat(small.write("all/small")).isEqualTo(NO_SUITE);
        assertThat(lastRefusal()).contains("the client of small has declared no known suite");
        assertThat(small.listen("all/#")).isEqualTo(NO_SUITE);
        assertThat(suiteOfNextMessage()).isEqualTo(SPECK128_128_GCM);
    }

    @Test
    void aDeclarationAddsNothingToTheDevicesSuites() {
        home.device("small", "{'profile': 'armv8-no-aes', 'suites': ['AES-256-GCM', 'LEA-128-GCM']}");

        assertThat(suiteOf(start("small", SPECK128_128_GCM, AES_256_GCM).write("all/small")))
                .isEqualTo(AES_256_GCM);
        assertThat(start("small", SPECK128_128_GCM).write("all/small")).isEqualTo(NO_SUITE);
    }

    @Test
    void aReaderWithOnlyWeakSuitesIsRefusedAndChangesNoKey() {
        home.level("writer", ADMIN);
        Suite strong = suiteOfNextMessage();
        long key = home.last().keyId();

        assertThat(start("small", AES_128_GCM).listen("all/writer")).isEqualTo(NO_SUITE);

        assertThat(lastRefusal())
                .isEqualTo("LISTEN 'all/writer': the channel's writers can be given none of its suites;"
                        + " its client has AES-128-GCM");
        assertThat(explain("small", "all/writer").readObstacle().problem())
                .isEqualTo("the client of small has declared AES-128-GCM, and needs another here");
        assertThat(suiteOfNextMessage()).isEqualTo(strong);
        assertThat(home.last().keyId()).isEqualTo(key);
    }

    @Test
    void anEarlyListenerThatNarrowsCannotCrowdOutALaterOne() {
        start("small", Suite.values()).listen("all/#");
        home.enter("later", BASIC);
        start("later", ASCON_AEAD128).listen("all/#");
        assertThat(suiteOfNextMessage()).isEqualTo(ASCON_AEAD128);

        assertThat(start("small", ACORN_128).listen("all/#")).isEqualTo(NO_SUITE);

        assertThat(suiteOfNextMessage()).isEqualTo(ASCON_AEAD128);
    }

    @Test
    void aServedListenerThatGainsASuiteStaysAheadOfOneThatWasRefused() {
        start("small", CHACHA20_POLY1305).listen("all/#");
        assertThat(suiteOfNextMessage()).isEqualTo(CHACHA20_POLY1305);
        home.enter("later", BASIC);
        assertThat(start("later", ACORN_128).listen("all/#")).isEqualTo(NO_SUITE);
        home.pass(1000);

        assertThat(start("small", CHACHA20_POLY1305, AES_256_GCM).listen("all/#"))
                .isEqualTo(OK);

        assertThat(suiteOfNextMessage()).isIn(CHACHA20_POLY1305, AES_256_GCM);
    }

    @Test
    void aRefusedListenerThatGainsASuiteCannotCrowdOutALaterOne() {
        start("witness", CHACHA20_POLY1305, ASCON_AEAD128).listen("all/#");
        suiteOfNextMessage();
        assertThat(start("small", ACORN_128).listen("all/#")).isEqualTo(NO_SUITE);
        home.pass(1000);
        home.enter("later", BASIC);
        start("later", ASCON_AEAD128).listen("all/#");
        assertThat(suiteOfNextMessage()).isEqualTo(ASCON_AEAD128);

        assertThat(start("small", ACORN_128, CHACHA20_POLY1305).listen("all/#")).isEqualTo(NO_SUITE);

        assertThat(suiteOfNextMessage()).isEqualTo(ASCON_AEAD128);
    }

    @Test
    void aKeyAddressedToAClientFollowsItsDeclaration() {
        home.channel("to", "to/{reader}", "events", "");
        writer.send("to/small", "before");
        RawClient small = start("small", AES_256_GCM);

        small.write("all/small");
        home.settle();
        writer.send("to/small", "after");

        assertThat(suiteOf(small.read(home.last().keyId()))).isEqualTo(AES_256_GCM);
    }

    @Test
    void aClientThatRestartsWithOtherSuitesIsFollowed() {
        start("small", AES_256_GCM).listen("all/#");
        assertThat(suiteOfNextMessage()).isEqualTo(AES_256_GCM);
        start("small", CHACHA20_POLY1305).listen("all/#");
        assertThat(suiteOfNextMessage()).isEqualTo(CHACHA20_POLY1305);
        start("small", Suite.values()).listen("all/#");
        assertThat(suiteOfNextMessage()).isEqualTo(SPECK128_128_GCM);
    }

    @Test
    void aListenerThatKeepsChangingItsSuitesSoonRetiresNoMoreKeys() {
        RawClient wide = null;
        for (int round = 0; round < 30; round++) {
            start("small", AES_256_GCM).listen("all/#");
            suiteOfNextMessage();
            wide = start("small", Suite.values());
            wide.listen("all/#");
            suiteOfNextMessage();
        }
        assertThat(retirements()).isEqualTo(20);
        assertThat(suiteOfNextMessage()).isEqualTo(AES_256_GCM);

        home.pass(600_000);
        wide.listen("all/#");

        assertThat(suiteOfNextMessage()).isEqualTo(SPECK128_128_GCM);
    }

    @Test
    void aProgramThatDeclaresNothingSharesCredentialsWithOneThatDoes() {
        writer.retain("all/writer", "old");
        Simulation.Sent inSpeck = home.last();
        RawClient narrow = start("small", AES_256_GCM);
        narrow.listen("all/#");
        Peer java = home.start("small").listening("all/#");
        home.inject(inSpeck);

        for (int round = 0; round < 3; round++) {
            assertThat(suiteOfNextMessage()).isEqualTo(AES_256_GCM);
            assertThat(suiteOf(narrow.read(home.last().keyId()))).isEqualTo(AES_256_GCM);
            assertThat(java.send("all/small", "own")).isNull();
            assertThat(suiteOf(narrow.write("all/small"))).isEqualTo(AES_256_GCM);
        }

        assertThat(java.texts()).containsExactly("old", "x", "own", "x", "own", "x", "own");
        assertThat(retirements()).isOne();
    }

    @Test
    void aProgramThatDeclaresNothingKeepsAChannelThatTheOtherCannotUse() {
        home.channel("lea", "lea/{writer}", "events", "'suites': ['LEA-128-GCM']");
        RawClient narrow = start("small", AES_256_GCM);
        assertThat(narrow.write("lea/small")).isEqualTo(NO_SUITE);
        Peer java = home.start("small").listening("lea/#");

        java.send("lea/small", "own");
        writer.send("lea/writer", "other");
        start("small", AES_256_GCM, CHACHA20_POLY1305).write("all/small");

        assertThat(java.texts()).containsExactly("own", "other");
        assertThat(java.lastMessage().suite()).isEqualTo(LEA_128_GCM);
        assertThat(retirements()).isZero();
    }

    @Test
    void twoProgramsThatDeclareOtherSuitesSettleOnWhatBothHave() {
        RawClient one = start("small", SPECK128_128_GCM, AES_256_GCM);
        RawClient two = start("small", CHACHA20_POLY1305, AES_256_GCM);
        one.listen("all/#");
        two.listen("all/#");
        one.listen("all/#");

        for (int round = 0; round < 3; round++) {
            for (RawClient program : List.of(one, two, start("small", Suite.values()))) {
                assertThat(program.listen("all/#")).isEqualTo(OK);
                assertThat(suiteOf(program.write("all/small"))).isEqualTo(AES_256_GCM);
                assertThat(suiteOfNextMessage()).isEqualTo(AES_256_GCM);
            }
        }
        assertThat(retirements()).isZero();

        rotate("small");
        start("small", Suite.values()).listen("all/#");
        assertThat(suiteOfNextMessage()).isEqualTo(SPECK128_128_GCM);
    }

    @Test
    void aRotationKeepsToTheDeclaredSuitesAndNewCredentialsForgetThem() {
        start("small", AES_128_GCM).listen("all/#");

        rotate("small");
        home.start("small").send("all/small", "first use");
        assertThat(home.secrets.get("small").suite()).isEqualTo(AES_128_GCM);
        assertThat(suiteOfNextMessage()).isEqualTo(AES_128_GCM);

        home.issueCredentials("small");
        home.start("small").listening("all/#");
        assertThat(home.secrets.get("small").suite().keyBits()).isEqualTo(256);
        assertThat(suiteOfNextMessage()).isEqualTo(SPECK128_128_GCM);
    }

    private RawClient start(String device, Suite... suites) {
        return start(device, bitsOf(List.of(suites)));
    }

    private RawClient start(String device, long suites) {
        return new RawClient(home, device, Abilities.TAGS, new Declaration(suites, Implementation.UNKNOWN), ++runs);
    }

    private void rotate(String device) {
        home.change(site -> home.secrets.put(device, site.credentials().rotate(device)));
    }

    private Suite suiteOfNextMessage() {
        // A client renews a key at most once a second.
        home.pass(1000);
        witness.messages.clear();
        assertThat(writer.send("all/writer", "x")).isNull();
        return witness.lastMessage().suite();
    }

    private long retirements() {
        return home.eventCodes(Event.Type.RETIREMENT).size();
    }

    private String lastRefusal() {
        return home.events.stream()
                .filter(event -> event.type() == Event.Type.REFUSAL)
                .reduce((earlier, later) -> later)
                .orElseThrow()
                .detail();
    }

    private AccessReport explain(String device, String topic) {
        return home.service.administer("test", site -> site.explain(device, topic));
    }

    private static Suite suiteOf(LinkReply reply) {
        assertThat(reply).isInstanceOf(LinkReply.Grant.class);
        return ((LinkReply.Grant) reply).suite();
    }
}
