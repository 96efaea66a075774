package org.ubipri.prisec.spi.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.spi.protocol.MessageCipher.NO_BINDING;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.suite.Suite;

/** Frames and a FRESH exchange from a separate implementation. */
@Tag("ciphers")
class ProofVectorsTest {
    @Test
    void theProjectsOwnHoldAndCoverEverySuite() throws Exception {
        String vectors = Text.resource(ProofVectorsTest.class, "/proofs.jsonl");

        assertThat(check(vectors)).contains(Suite.values());
    }

    @Test
    @EnabledIfSystemProperty(
            named = "test.vectors",
            matches = ".+",
            disabledReason = "the full set was not checked; give its folder with -Dtest.vectors=FOLDER")
    void theFullSetHolds() throws Exception {
        String vectors = Files.readString(Path.of(System.getProperty("test.vectors"), "proofs.jsonl"));

        assertThat(check(vectors)).contains(Suite.values());
    }

    private static List<Suite> check(String lines) throws BadFrameException {
        List<Suite> suites = new ArrayList<>();
        int exchanges = 0;
        for (Fields vector : lines.lines().map(Fields::parse).toList()) {
            if (vector.text("type").equals("fresh")) {
                checkFresh(vector);
                exchanges++;
            } else {
                suites.add(checkMessage(vector));
            }
        }
        assertThat(exchanges).isPositive();
        return suites;
    }

    private static Suite checkMessage(Fields vector) throws BadFrameException {
        Suite suite = vector.parsed("suite", Suite::parse);
        long keyId = vector.number("keyId", 0, Long.MAX_VALUE);
        KeyMaterial key = KeyMaterial.copyOf(bytes(vector, "key"));
        List<String> slotKeys = vector.list("slotKeys", hex -> hex);
        Proof proof = new Proof(Proof.Form.values()[(int) vector.number("form", 1, 2)], slotKeys.size());
        ProofKeys writers = ProofKeys.ofWriter(proof, KeyMaterial.copyOf(bytes(vector, "origin")));
        MessageCipher writer = new MessageCipher(keyId, suite, key, writers);
        String topic = vector.text("topic");
        byte[] payload = bytes(vector, "payload");
        Envelope envelope = Envelope.parse(bytes(vector, "frame"));

        long counter = vector.number("counter", 0, Long.MAX_VALUE);
        long seconds = vector.number("seconds", 0, Long.MAX_VALUE);
        assertThat(writer.seal(envelope.type(), counter, seconds, topic, NO_BINDING, payload))
                .isEqualTo(bytes(vector, "frame"));
        assertThat(writer.open(envelope, topic, NO_BINDING)).isEqualTo(payload);
        for (int slot = 0; slot < Math.max(1, proof.slots()); slot++) {
            ProofKeys readers = writers.forReader(keyId, suite, slot);
            MessageCipher reader = new MessageCipher(keyId, suite, key, readers);
            if (reader.needsCheck()) {
                LinkRequest.Check check = reader.checkFor(envelope, topic, NO_BINDING);
                assertThat(check.subject()).isEqualTo(bytes(vector, "subject"));
                assertThat(writer.confirms(check)).isTrue();
            } else {
                assertThat(reader.open(envelope, topic, NO_BINDING)).isEqualTo(payload);
            }
            if (slot > 0) {
                assertThat(readers.slotKey().exposeHex()).isEqualTo(slotKeys.get(slot));
            }
            if (proof.isSigned()) {
                assertThat(readers.publicKey()).isEqualTo(bytes(vector, "publicKey"));
            }
        }
        return suite;
    }

    private static void checkFresh(Fields vector) throws BadFrameException {
        FreshKey key = new FreshKey(KeyMaterial.copyOf(bytes(vector, "privateKey")));
        LinkRequest.Fresh request = (LinkRequest.Fresh) LinkRequest.parse(bytes(vector, "requestBody"));
        RequestHeader header = RequestHeader.parse(bytes(vector, "requestHeader"));

        LinkReply answer = key.open(request, header, LinkReply.parse(request, bytes(vector, "replyBody")));

        assertThat(key.wrap(request.request()).encode()).isEqualTo(bytes(vector, "requestBody"));
        assertThat(answer.encode()).isEqualTo(bytes(vector, "innerReplyBody"));
    }

    private static byte[] bytes(Fields vector, String field) {
        return vector.value(field, hex -> HexFormat.of().parseHex((String) hex));
    }
}
