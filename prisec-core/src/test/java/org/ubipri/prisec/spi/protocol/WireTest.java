package org.ubipri.prisec.spi.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.suite.Suite;

class WireTest {
    @ParameterizedTest
    @CsvSource({"0, 00", "127, 7f", "128, 8001", "16384, 808001", "-1, ffffffffffffffffff01"})
    void aNumberHasOneForm(long value, String hex) throws Exception {
        assertThat(new WireWriter().var(value).toBytes()).asHexString().isEqualToIgnoringCase(hex);
        assertThat(reading(hex).var()).isEqualTo(value);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "80", "8000", "ff8000", "ffffffffffffffffff02", "ffffffffffffffffff8100"})
    void anyOtherFormIsMalformed(String hex) {
        assertThatThrownBy(() -> reading(hex).var()).hasFieldOrPropertyWithValue("reason", Reason.MALFORMED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0261", "01ff", "02c080", "03eda080", "8108", "ffffffffffffffffff01"})
    void textThatIsCutTooLongOrNotUtf8IsMalformed(String hex) {
        assertThatThrownBy(() -> reading(hex).str()).hasFieldOrPropertyWithValue("reason", Reason.MALFORMED);
    }

    @Test
    void aCounterThatWouldRepeatANonceIsNeitherWrittenNorRead() {
        assertThatThrownBy(() -> new WireWriter().counter(1L << 32)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> reading("8080808010").counter()).isInstanceOf(BadFrameException.class);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0b",
                "00023c",
                "00003c016301",
                "00003c010109",
                "00003c010101" + "00000000000000000000000000000000" + "000003"
            })
    void anUnknownStatusStateSuiteKindOrFormIsARefusal(String hex) {
        assertThat(LinkReply.parse(
                        new LinkRequest.Read(1, Abilities.TAGS), HexFormat.of().parseHex(hex)))
                .isEqualTo(new LinkReply.Refused(Reason.UNSUPPORTED_VERSION));
    }

    @Test
    void suitesFollowTheAbilitiesAndMayBeMissing() throws BadFrameException {
        Declaration aesGcmAndChaCha = new Declaration(0x8007, Implementation.UNKNOWN);
        Map<String, LinkRequest> known = Map.of(
                "010161045001878002",
                new LinkRequest.Write("a", 4, 80, Abilities.TAGS, aesGcmAndChaCha),
                "02ac0201878002",
                new LinkRequest.Read(300, Abilities.TAGS, aesGcmAndChaCha),
                "04012301878002",
                new LinkRequest.Listen("#", Abilities.TAGS, aesGcmAndChaCha),
                "0401230187800205",
                new LinkRequest.Listen("#", Abilities.TAGS, new Declaration(0x8007, Implementation.PYTHON)),
                "040123010001",
                new LinkRequest.Listen("#", Abilities.TAGS, new Declaration(0, Implementation.C)),
                "040123010002",
                new LinkRequest.Listen("#", Abilities.TAGS, new Declaration(0, Implementation.JAVA)),
                "040123010003",
                new LinkRequest.Listen("#", Abilities.TAGS, new Declaration(0, Implementation.JAVA_FAST)),
                "040123010004",
                new LinkRequest.Listen("#", Abilities.TAGS, new Declaration(0, Implementation.ANDROID)),
                "04012301",
                new LinkRequest.Listen("#", Abilities.TAGS));

        for (Map.Entry<String, LinkRequest> request : known.entrySet()) {
            byte[] bytes = HexFormat.of().parseHex(request.getKey());
            assertThat(request.getValue().encode()).isEqualTo(bytes);
            assertThat(LinkRequest.parse(bytes)).isEqualTo(request.getValue());
        }
        assertThat(LinkRequest.parse(HexFormat.of().parseHex("0401230100ff")))
                .as("an implementation of a later version")
                .isEqualTo(new LinkRequest.Listen("#", Abilities.TAGS));
        assertThat(LinkRequest.parse(HexFormat.of().parseHex("040123010000ffff")))
                .isEqualTo(known.get("04012301"));
    }

    @Test
    void fieldsThatALaterVersionAppendsAreIgnored() {
        assertThat(LinkReply.parse(new LinkRequest.Renew(1, 50), HexFormat.of().parseHex("00013c09073cffff")))
                .isEqualTo(new LinkReply.Renewal(new LinkReply.Lease(true, 60), 9, new LinkReply.Terms(7, 60)));
    }

    /** The size that docs/protocol.md works out. */
    @ParameterizedTest
    @CsvSource({"PLAIN, 0, 63", "PROVEN, 32, 74", "SIGNED, 64, 74"})
    void aGrantHasTheSizeThatTheManualGives(Proof.Form form, int proofKeyBytes, int fixedBytes) {
        Suite suite = Suite.AES_256_GCM;
        ProofKeys keys =
                ProofKeys.ofWriter(new Proof(form, 2), KeyMaterial.random(256)).forReader(1, suite, 1);
        LinkReply grant = new LinkReply.Grant(
                new LinkReply.Lease(false, 60),
                2_000_000,
                suite,
                ChannelKind.STATE,
                KeyMaterial.random(256),
                "home/lock-1/commands",
                "lock-1",
                new LinkReply.Proving(keys, 1_800_000_000, 366 * 86_400));
        LinkCipher link = new LinkCipher(suite, KeyMaterial.random(256), KeyMaterial.random(256));

        byte[] reply = link.sealReply(new RequestHeader(1, -1, Integer.MAX_VALUE), grant.encode());

        int fixedHeaderTopicLengthAndPacketId = 6;
        assertThat(fixedHeaderTopicLengthAndPacketId + LinkTopics.down("lock-1").length() + reply.length)
                .isEqualTo(fixedBytes + 32 + proofKeyBytes + "home/lock-1/commands".length() + 2 * "lock-1".length());
    }

    private static WireReader reading(String hex) {
        return new WireReader(HexFormat.of().parseHex(hex), 0);
    }
}
