package org.ubipri.prisec.spi.protocol;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.bouncycastle.util.encoders.DecoderException;
import org.bouncycastle.util.encoders.Hex;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.crypto.Aead;
import org.ubipri.prisec.spi.crypto.Ciphers;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/** Runs known answers, one JSON object a line, for bare suites and for whole frames. Each is sealed and opened. */
public final class KnownAnswers {
    private final Fields answer;
    private final Suite suite;

    public record Result(int line, Suite suite, boolean passed) {}

    private KnownAnswers(Fields answer) {
        this.answer = answer;
        this.suite = answer.parsed("suite", Suite::parse);
    }

    public static List<Result> run(String jsonLines) {
        List<Result> results = new ArrayList<>();
        String[] lines = jsonLines.split("\r\n|\r|\n", -1);
        for (int number = 1; number <= lines.length; number++) {
            String line = lines[number - 1];
            try {
                if (!line.trim().isEmpty()) {
                    KnownAnswers known = new KnownAnswers(Fields.parse(line));
                    results.add(new Result(number, known.suite, known.holds()));
                }
            } catch (InvalidInputException e) {
                throw new InvalidInputException("line " + number, String.valueOf(e.getMessage()));
            }
        }
        if (results.isEmpty()) {
            throw new InvalidInputException("there are no known answers in it");
        }
        return results;
    }

    private boolean holds() {
        try {
            return switch (answer.optional("type", answer::text).orElse("aead")) {
                case "aead" -> aeadHolds();
                case "message" -> messageHolds();
                case "request" -> requestHolds();
                case "reply" -> replyHolds();
                case "shared" -> sharedHolds();
                default -> throw new InvalidInputException("type", "use message, request, reply or shared");
            };
        } catch (BadFrameException e) {
            return false;
        }
    }

    private boolean aeadHolds() {
        byte[] nonce = bytes("nonce");
        if (nonce.length != Ciphers.nonceBytes(suite)) {
            throw new InvalidInputException("nonce", suite + " takes " + Ciphers.nonceBytes(suite) + " bytes");
        }
        byte[] aad = bytes("aad");
        byte[] plaintext = plaintext("plaintext");
        int length = plaintext.length;
        byte[] sealed = new byte[length + suite.tagBits() / 8];
        byte[] opened = new byte[length];
        Aead aead = Ciphers.create(suite, key());
        aead.seal(nonce, aad, plaintext, 0, length, sealed, 0);
        byte[] expected =
                new WireWriter().bytes(bytes("ciphertext")).bytes(bytes("tag")).toBytes();
        boolean right = Arrays.equals(sealed, expected)
                && aead.open(nonce, aad, sealed, 0, length, opened, 0)
                && Arrays.equals(opened, plaintext);
        sealed[sealed.length - 1] ^= 1;
        return right && !aead.open(nonce, aad, sealed, 0, length, opened, 0);
    }

    private boolean messageHolds() throws BadFrameException {
        MessageCipher cipher = new MessageCipher(u64("keyId"), suite, key());
        byte[] binding = bytes("binding");
        MessageType type = answer.flag("retained") ? MessageType.RETAINED : MessageType.LIVE;
        byte[] frame = cipher.seal(type, counter("counter"), 0, topic(), binding, plaintext("payload"));
        return is("frame", frame) && is("payload", cipher.open(Envelope.parse(frame), topic(), binding));
    }

    private boolean requestHolds() throws BadFrameException {
        LinkCipher link = new LinkCipher(suite, key(), key());
        byte[] frame =
                link.sealRequest(new RequestHeader(u64("number"), u64("run"), counter("sequence")), plaintext("body"));
        byte[] body = link.openRequest(RequestHeader.parse(frame), frame);
        return is("frame", frame) && is("body", body);
    }

    private boolean replyHolds() throws BadFrameException {
        LinkCipher link = new LinkCipher(suite, key(), key());
        RequestHeader request = RequestHeader.parse(bytes("requestHeader"));
        WireReader header = FrameType.REPLY.expect(bytes("frame"));
        header.counter();
        byte[] frame = link.sealReply(request, plaintext("body"), header.bytes(FrameCipher.NONCE_BYTES));
        return is("frame", frame) && is("body", link.openReply(request, frame));
    }

    private boolean sharedHolds() throws BadFrameException {
        byte[] expected = bytes("frame");
        SharedCipher.Header header = new SharedCipher.Header().read(expected, 0, expected.length);
        KeyMaterial secret = answer.parsed("secret", hex -> KeyMaterial.parseHex(hex, 256));
        SharedCipher cipher = new SharedCipher(secret, suite, header.salt());
        byte[] frame = cipher.seal(counter("counter"), topic(), plaintext("payload"));
        byte[] opened = new byte[Math.max(0, header.payloadBytes())];
        cipher.open(header, expected, topic(), opened, 0);
        return is("frame", frame) && is("payload", opened);
    }

    private boolean is(String field, byte[] actual) {
        return Arrays.equals(bytes(field), actual);
    }

    private KeyMaterial key() {
        return answer.parsed("key", hex -> KeyMaterial.parseHex(hex, suite.keyBits()));
    }

    private String topic() {
        String topic = answer.text("topic");
        return Fields.at("topic", () -> TopicFilter.checkTopic(topic));
    }

    private long counter(String field) {
        return answer.number(field, 0, WireReader.MAX_COUNTER);
    }

    private long u64(String field) {
        return answer.parsed(field, digits -> {
            if (!digits.matches("[0-9]{1,20}") || new BigInteger(digits).bitLength() > 64) {
                throw new InvalidInputException("expected a whole number below 2^64");
            }
            return new BigInteger(digits).longValue();
        });
    }

    private byte[] plaintext(String field) {
        byte[] bytes = bytes(field);
        if (bytes.length > suite.maxPayloadBytes()) {
            throw new InvalidInputException(field, suite + " seals at most " + suite.maxPayloadBytes() + " bytes");
        }
        return bytes;
    }

    private byte[] bytes(String field) {
        return answer.parsed(field, hex -> {
            try {
                return Hex.decodeStrict(hex);
            } catch (DecoderException e) {
                throw new InvalidInputException("expected pairs of hex digits");
            }
        });
    }
}
