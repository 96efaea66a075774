package org.ubipri.prisec.spi.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.shared.SharedSecret;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.suite.Strength;
import org.ubipri.prisec.suite.Suite;

/** Each frame has one encoding, and only what was sealed opens. */
class FramesFuzzTest {
    private static final KeyMaterial KEY = KeyMaterial.copyOf(new byte[16]);
    private static final KeyMaterial SECRET = KeyMaterial.copyOf(new byte[32]);
    private static final byte[] PAYLOAD = "21.5".getBytes(UTF_8);
    private static final String TOPIC = "home/küche";
    private static final MessageCipher CIPHER = new MessageCipher(300, Suite.AES_128_GCM, KEY);
    private static final byte[] DIRECT = Binding.ofRequest(2, "unit=c");
    private static final byte[] MESSAGE = CIPHER.seal(MessageType.LIVE, 0, 0, TOPIC, MessageCipher.NO_BINDING, PAYLOAD);
    private static final byte[] RETAINED =
            CIPHER.seal(MessageType.RETAINED, 0xFFFF_FFFFL, 0, TOPIC, MessageCipher.NO_BINDING, PAYLOAD);
    private static final byte[] REQUEST = CIPHER.seal(MessageType.LIVE, 128, 0, TOPIC, DIRECT, PAYLOAD);
    private static final byte[] SHARED =
            new SharedCipher(SECRET, Suite.AES_128_CCM_8, new byte[16]).seal(5, TOPIC, PAYLOAD);

    private static final ProofKeys WRITERS = ProofKeys.ofWriter(new Proof(Proof.Form.SIGNED, 2), KEY);
    private static final byte[] PROVEN =
            proven(WRITERS).seal(MessageType.WILL, 5, 90, TOPIC, MessageCipher.NO_BINDING, PAYLOAD);

    static Stream<byte[]> envelopes() {
        return Stream.of(MESSAGE, RETAINED, REQUEST, SHARED, PROVEN, new byte[0]);
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void envelopes(byte[] frame) {
        assertThat(opens(CIPHER, frame, MessageCipher.NO_BINDING))
                .isEqualTo(Arrays.equals(frame, MESSAGE) || Arrays.equals(frame, RETAINED));
        assertThat(opens(CIPHER, frame, DIRECT)).isEqualTo(Arrays.equals(frame, REQUEST));
        assertThat(opens(proven(WRITERS), frame, MessageCipher.NO_BINDING)).isEqualTo(Arrays.equals(frame, PROVEN));
        for (int slot = 0; slot < 2; slot++) {
            if (opens(proven(WRITERS.forReader(300, Suite.AES_128_GCM, slot)), frame, MessageCipher.NO_BINDING)) {
                assertThat(frame).hasSameSizeAs(PROVEN).startsWith(Arrays.copyOf(PROVEN, PROVEN.length - 96));
            }
        }
        try {
            assertThat(SharedSecret.parse(SECRET.exposeHex())
                            .opener(new Strength(128, 64))
                            .open(TOPIC, frame))
                    .isEqualTo(PAYLOAD);
            assertThat(frame).isEqualTo(SHARED);
        } catch (PrisecException refusal) {
            assertThat(frame).isNotEqualTo(SHARED);
        }
    }

    private static final ProofKeys READERS = WRITERS.forReader(300, Suite.AES_128_GCM, 1);
    private static final LinkRequest BATCH = new LinkRequest.Batch(List.of(
            new LinkRequest.Read(1, Abilities.TAGS),
            new LinkRequest.Check(1, 5, PAYLOAD, new byte[16]),
            new LinkRequest.Renew(1, 0)));

    static Stream<byte[]> linkFields() {
        LinkReply.Lease lease = new LinkReply.Lease(false, 300);
        return Stream.of(
                new RequestHeader(130, -1, 5).encode(),
                new Hint(List.of(1L, 300L, -1L)).encode(),
                new LinkRequest.Write(TOPIC, 64, 80, Abilities.TAGS).encode(),
                new LinkRequest.Renew(300, 255).encode(),
                new LinkRequest.Listen("home/#", Abilities.TAGS).encode(),
                new LinkRequest.Listen("home/#", Abilities.TAGS, new Declaration(0x8007, Implementation.PYTHON))
                        .encode(),
                BATCH.encode(),
                FreshKey.generate().wrap(BATCH).encode(),
                new LinkReply.Answers(List.of(
                                grant(lease, READERS),
                                new LinkReply.Ok(),
                                new LinkReply.Renewal(lease, 9, LinkReply.Terms.of(KEY, 60))))
                        .encode(),
                grant(lease, ProofKeys.PLAIN).encode(),
                grant(lease, WRITERS).encode(),
                grant(lease, READERS).encode());
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void linkFields(byte[] bytes) {
        for (LinkRequest request : List.of(
                BATCH,
                new LinkRequest.Write("a", 0, 0, Abilities.TAGS),
                new LinkRequest.Read(1, Abilities.PLAIN_ONLY),
                new LinkRequest.Read(1, Abilities.TAGS),
                new LinkRequest.Renew(1, 0),
                new LinkRequest.Listen("a", Abilities.TAGS))) {
            LinkReply reply = LinkReply.parse(request, bytes);
            List<LinkReply> parts = reply instanceof LinkReply.Answers answers ? answers.parts() : List.of(reply);
            if (!parts.contains(new LinkReply.Refused(Reason.UNSUPPORTED_VERSION))) {
                assertThat(LinkReply.parse(request, reply.encode()))
                        .usingRecursiveComparison()
                        .isEqualTo(reply);
            }
        }
        try {
            if (bytes.length > 0 && bytes[0] > 0) {
                LinkRequest request = LinkRequest.parse(bytes);
                assertThat(LinkRequest.parse(request.encode()))
                        .usingRecursiveComparison()
                        .isEqualTo(request);
            } else if (FrameType.of(bytes) == FrameType.HINT) {
                assertThat(Hint.parse(bytes).encode()).isEqualTo(bytes);
            } else {
                assertThat(bytes).startsWith(RequestHeader.parse(bytes).encode());
            }
        } catch (BadFrameException refusal) {
            assertThat(refusal.reason()).isIn(Reason.MALFORMED, Reason.NOT_SEALED, Reason.UNSUPPORTED_VERSION);
        }
    }

    private static MessageCipher proven(ProofKeys keys) {
        return new MessageCipher(300, Suite.AES_128_GCM, KEY, keys);
    }

    private static LinkReply grant(LinkReply.Lease lease, ProofKeys keys) {
        LinkReply.Proving proving = new LinkReply.Proving(keys, 1_800_000_000, 90);
        return new LinkReply.Grant(lease, 300, Suite.AES_128_GCM, ChannelKind.STATE, KEY, "home/+", "lock", proving);
    }

    private static boolean opens(MessageCipher cipher, byte[] frame, byte[] binding) {
        try {
            Envelope envelope = Envelope.parse(frame);
            assertThat(Binding.ofResponse(69, envelope)).endsWith(Arrays.copyOf(frame, envelope.headerBytes()));
            assertThat(cipher.open(envelope, TOPIC, binding)).isEqualTo(PAYLOAD);
            return true;
        } catch (BadFrameException refusal) {
            return false;
        }
    }
}
