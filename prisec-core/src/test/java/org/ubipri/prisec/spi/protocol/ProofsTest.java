package org.ubipri.prisec.spi.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.spi.protocol.MessageCipher.NO_BINDING;

import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.bouncycastle.math.ec.rfc7748.X25519;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.suite.Suite;

class ProofsTest {
    private static final String TOPIC = "home/lock";
    private static final byte[] PAYLOAD = "open".getBytes(UTF_8);
    private static final Proof TAGS = new Proof(Proof.Form.PROVEN, 3);
    private static final Proof SIGNED = new Proof(Proof.Form.SIGNED, 2);

    private Suite suite = Suite.AES_128_GCM;
    private KeyMaterial key = KeyMaterial.random(128);
    private KeyMaterial origin = KeyMaterial.random(128);

    @ParameterizedTest
    @EnumSource(Suite.class)
    void aHolderOfTheKeyWithoutTheOriginConvincesNobody(Suite chosen) throws Exception {
        suite = chosen;
        key = KeyMaterial.random(suite.keyBits());
        origin = KeyMaterial.random(suite.keyBits());
        for (Proof proof : List.of(TAGS, SIGNED)) {
            Envelope forged = Envelope.parse(seal(cipher(ProofKeys.ofWriter(proof, key)), PAYLOAD));

            assertRefused(writer(proof), forged);
            assertRefused(reader(proof, 1), forged);
            assertThat(writer(proof)
                            .confirms(reader(TAGS, 0)
                                    .checkFor(
                                            Envelope.parse(seal(cipher(ProofKeys.ofWriter(TAGS, key)), PAYLOAD)),
                                            TOPIC,
                                            NO_BINDING)))
                    .isFalse();
        }
        assertRefused(reader(SIGNED, 0), Envelope.parse(seal(cipher(ProofKeys.ofWriter(SIGNED, key)), PAYLOAD)));
    }

    /** The two lengths are either side of the one at which the subject is hashed. */
    @ParameterizedTest
    @ValueSource(ints = {4, 400})
    void aProofFitsNoOtherPayload(int length) throws Exception {
        byte[] other = new byte[length];
        other[length - 1] = 1;
        for (Proof proof : List.of(TAGS, SIGNED)) {
            byte[] real = seal(writer(proof), new byte[length]);
            byte[] forged = seal(cipher(ProofKeys.ofWriter(proof, key)), other);
            int proofAt = real.length - proof.bytes(suite);
            System.arraycopy(real, proofAt, forged, proofAt, proof.bytes(suite));

            assertRefused(reader(proof, proof.isSigned() ? 0 : 2), Envelope.parse(forged));
        }
    }

    @Test
    void theGatewayChecksEveryByteOfTheProof() throws Exception {
        byte[] real = seal(writer(SIGNED), PAYLOAD);
        for (int at = real.length - SIGNED.bytes(suite); at < real.length; at++) {
            byte[] altered = real.clone();
            altered[at] ^= 1;

            assertRefused(writer(SIGNED), Envelope.parse(altered));
        }
    }

    @Test
    void aFrameOfTheOtherFormIsRefused() throws Exception {
        MessageCipher plain = cipher(ProofKeys.PLAIN);

        assertRefused(reader(Proof.ONE_READER, 0), Envelope.parse(seal(plain, PAYLOAD)));
        assertRefused(plain, Envelope.parse(seal(writer(Proof.ONE_READER), PAYLOAD)));
    }

    @Test
    void aWrongSignatureLeavesNoPlaintextBehind() throws Exception {
        Envelope forged = Envelope.parse(seal(cipher(ProofKeys.ofWriter(SIGNED, key)), PAYLOAD));
        byte[] out = new byte[PAYLOAD.length];

        assertThatThrownBy(() -> reader(SIGNED, 0).open(forged, TOPIC, NO_BINDING, out, 0))
                .isInstanceOf(BadFrameException.class);
        assertThat(out).containsOnly(0);
    }

    @Test
    void aReaderThatMustCheckCannotOpenByItselfAndAsksNothingAboutJunk() throws Exception {
        byte[] frame = seal(writer(TAGS), PAYLOAD);

        assertThatThrownBy(() -> reader(TAGS, 0).open(Envelope.parse(frame), TOPIC, NO_BINDING))
                .isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> reader(TAGS, 0).checkFor(Envelope.parse(frame), "elsewhere", NO_BINDING))
                .hasFieldOrPropertyWithValue("reason", Reason.BAD_TAG);
    }

    /** Each is checked against Bouncy Castle, with the bit that X25519 ignores both clear and set. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "0000000000000000000000000000000000000000000000000000000000000000",
                "0100000000000000000000000000000000000000000000000000000000000000",
                "e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800",
                "5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157",
                "ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
                "edffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
                "eeffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f"
            })
    void aFreshKeyThatGivesAnAllZeroSecretIsMalformed(String hex) {
        byte[] point = HexFormat.of().parseHex(hex);
        for (int round = 0; round < 2; round++, point[31] ^= (byte) 0x80) {
            byte[] request = new LinkRequest.Fresh(point, new LinkRequest.Read(1, Abilities.TAGS)).encode();

            assertThat(X25519.calculateAgreement(KeyMaterial.random(256).exposeBytes(), 0, point, 0, new byte[32], 0))
                    .isFalse();
            assertThatThrownBy(() -> LinkRequest.parse(request))
                    .hasFieldOrPropertyWithValue("reason", Reason.MALFORMED);
        }
    }

    @Test
    void aFreshAnswerOpensOnlyForItsKeyAndItsRequest() {
        FreshKey fresh = FreshKey.generate();
        LinkRequest.Fresh request = fresh.wrap(new LinkRequest.Read(1, Abilities.TAGS));
        RequestHeader header = new RequestHeader(1, 2, 3);
        LinkReply answer = new LinkReply.Refused(Reason.DENIED);
        LinkReply sealed = FreshKey.seal(request, header, answer.encode());
        LinkReply unreadable = new LinkReply.Refused(Reason.MALFORMED);

        assertThat(fresh.open(request, header, sealed)).isEqualTo(answer);
        assertThat(fresh.open(request, new RequestHeader(1, 2, 4), sealed)).isEqualTo(unreadable);
        assertThat(FreshKey.generate().open(request, header, sealed)).isEqualTo(unreadable);
    }

    @Test
    void requestsNestOnlyAsTheProtocolAllows() {
        LinkRequest read = new LinkRequest.Read(1, Abilities.TAGS);
        LinkRequest batch = new LinkRequest.Batch(List.of(read));
        FreshKey fresh = FreshKey.generate();
        for (LinkRequest wrong : List.of(
                new LinkRequest.Batch(List.of(batch)),
                new LinkRequest.Batch(List.of(fresh.wrap(read))),
                new LinkRequest.Batch(List.of(new LinkRequest.Write(TOPIC, 0, 0, Abilities.TAGS))),
                new LinkRequest.Batch(Collections.nCopies(257, read)),
                fresh.wrap(fresh.wrap(read)),
                fresh.wrap(new LinkRequest.Listen(TOPIC, Abilities.TAGS)))) {
            assertThatThrownBy(() -> LinkRequest.parse(wrong.encode())).isInstanceOf(BadFrameException.class);
        }
    }

    private MessageCipher cipher(ProofKeys keys) {
        return new MessageCipher(300, suite, key, keys);
    }

    private MessageCipher writer(Proof proof) {
        return cipher(ProofKeys.ofWriter(proof, origin));
    }

    private MessageCipher reader(Proof proof, int slot) {
        return cipher(ProofKeys.ofWriter(proof, origin).forReader(300, suite, slot));
    }

    private static byte[] seal(MessageCipher cipher, byte[] payload) {
        return cipher.seal(MessageType.LIVE, 5, 90, TOPIC, NO_BINDING, payload);
    }

    private static void assertRefused(MessageCipher cipher, Envelope envelope) {
        assertThatThrownBy(() -> cipher.open(envelope, TOPIC, NO_BINDING))
                .hasFieldOrPropertyWithValue("reason", Reason.BAD_PROOF);
    }
}
