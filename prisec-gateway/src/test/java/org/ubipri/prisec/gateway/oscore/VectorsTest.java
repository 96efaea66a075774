package org.ubipri.prisec.gateway.oscore;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.eclipse.californium.oscore.OscoreOptionDecoder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.ubipri.prisec.gateway.oscore.OscoreResult.Verified;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.text.Fields;

/** Appendix C of RFC 8613. */
@EnabledIfSystemProperty(
        named = "test.vectors",
        matches = ".+",
        disabledReason = "RFC 8613's vectors were not checked; give their folder with -Dtest.vectors=FOLDER")
class VectorsTest {
    private static final HexFormat HEX = HexFormat.of();

    private Fields vectors;

    @BeforeEach
    void read() throws IOException {

        vectors = Fields.parse(Files.readString(Path.of(System.getProperty("test.vectors"), "oscore.json")));
    }

    @Test
    void everyContextGivesItsNonces() {
        assertThat(all("contexts")).hasSize(6).allSatisfy(context -> {
            OscoreCipher cipher = cipherOf(context);
            assertThat(cipher.nonce(bytes(context, "sender_id"), 0)).isEqualTo(bytes(context, "sender_nonce_at_0"));
            assertThat(cipher.nonce(bytes(context, "recipient_id"), 0))
                    .isEqualTo(bytes(context, "recipient_nonce_at_0"));
        });
    }

    @Test
    void everyRequestOpensAndParses() {
        assertThat(all("requests")).hasSize(3).allSatisfy(vector -> {
            org.eclipse.californium.core.coap.Message outer =
                    new UdpDataParser().parseMessage(bytes(vector, "protected"));
            int sequence = new OscoreOptionDecoder(outer.getOptions().getOscore()).getSequenceNumber();
            OscoreCipher cipher = cipherOf(named("contexts", vector.text("recipient_context")));
            byte[] plaintext = cipher.openRequest(sequence, outer.getPayload()).orElseThrow();

            assertThat(plaintext).isEqualTo(bytes(vector, "plaintext"));
            Request inner = new Verified(null, cipher, sequence, false, plaintext)
                    .inner()
                    .orElseThrow();
            assertThat(inner.getCode() + " " + inner.getOptions().getUriPathString())
                    .isEqualTo("GET tv1");
        });
    }

    @Test
    void everyResponseIsSealedToItsBytes() {
        assertThat(all("responses")).hasSize(2).allSatisfy(vector -> {
            Fields context = named("contexts", vector.text("sender_context"));
            OscoreCipher cipher = cipherOf(context);
            int request = (int) named("requests", vector.text("request")).number("sequence_number", 0, 255);
            Response response = (Response) new UdpDataParser().parseMessage(bytes(vector, "unprotected"));

            byte[] sealed = vector.has("partial_iv")
                    ? cipher.sealResponse(
                            cipher.nonce(bytes(context, "sender_id"), bytes(vector, "partial_iv")[0]),
                            request,
                            response)
                    : cipher.sealResponse(request, response);
            assertThat(sealed).isEqualTo(bytes(vector, "ciphertext"));
        });
    }

    private List<Fields> all(String kind) {
        return vectors.objects(kind, vector -> vector);
    }

    private Fields named(String kind, String id) {
        return all(kind).stream()
                .filter(vector -> vector.text("id").equals(id))
                .findFirst()
                .orElseThrow();
    }

    private static OscoreCipher cipherOf(Fields context) {
        return new OscoreCipher(
                Algorithm.AES_CCM_16_64_128,
                KeyMaterial.copyOf(bytes(context, "master_secret")),
                context.has("master_salt") ? bytes(context, "master_salt") : new byte[0],
                bytes(context, "sender_id"),
                bytes(context, "recipient_id"),
                context.has("id_context") ? bytes(context, "id_context") : null);
    }

    private static byte[] bytes(Fields vector, String name) {
        return HEX.parseHex(vector.text(name));
    }
}
