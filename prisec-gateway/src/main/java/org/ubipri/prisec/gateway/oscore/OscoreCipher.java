package org.ubipri.prisec.gateway.oscore;

import com.upokecenter.cbor.CBORObject;
import java.util.Optional;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.oscore.OSCoreCtx;
import org.eclipse.californium.oscore.OSException;
import org.eclipse.californium.oscore.OSSerializer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.spi.crypto.Aead;
import org.ubipri.prisec.spi.crypto.Ciphers;
import org.ubipri.prisec.spi.crypto.KeyMaterial;

/**
 * The server's end of one security context. It has no state, so threads may share it. Californium derives the keys and builds nonces, associated
 * data and plaintexts. Its layer and decryptor are not used: they move the replay window before the tag is checked, keep
 * that window in memory only, take outer options for inner ones, and print a stack trace for each forged CCM message.
 */
final class OscoreCipher {
    private final Algorithm algorithm;
    private final OSCoreCtx context;

    OscoreCipher(
            Algorithm algorithm,
            KeyMaterial secret,
            byte[] salt,
            byte[] serverId,
            byte[] clientId,
            byte @Nullable [] idContext) {
        this.algorithm = algorithm;
        try {
            // The constructor tries out the thread's JDK cipher with the ids as key and nonce, and that cipher refuses
            // the same pair twice running. So another pair goes first.
            new OSCoreCtx(new byte[1], false, algorithm.id, new byte[] {-1}, new byte[] {-1}, null, null, null, null, 0)
                    .getAlg();
            context = new OSCoreCtx(
                    secret.exposeBytes(),
                    false,
                    algorithm.id,
                    serverId,
                    clientId,
                    null,
                    null,
                    salt.length == 0 ? null : salt,
                    idContext,
                    0);
        } catch (OSException e) {
            throw new IllegalStateException("this Java cannot do HKDF with SHA-256", e);
        }
    }

    /** The code, inner options and payload of a request; empty unless its tag is right. */
    Optional<byte[]> openRequest(int sequence, byte[] ciphertext) {
        int length = ciphertext.length - tagBytes();
        if (length < 1 || length > algorithm.suite.maxPayloadBytes()) {
            return Optional.empty();
        }
        byte[] plaintext = new byte[length];
        boolean authentic = aead(context.getRecipientKey())
                .open(
                        nonce(context.getRecipientId(), sequence),
                        associatedData(sequence),
                        ciphertext,
                        0,
                        length,
                        plaintext,
                        0);
        return authentic ? Optional.of(plaintext) : Optional.empty();
    }

    /** It takes the request's nonce, so a request must get one response, ever. */
    byte[] sealResponse(int requestSequence, Response response) {
        return sealResponse(nonce(context.getRecipientId(), requestSequence), requestSequence, response);
    }

    byte[] sealResponse(byte[] nonce, int requestSequence, Response response) {
        byte[] plaintext = OSSerializer.serializeConfidentialData(
                response.getOptions(), response.getPayload(), response.getCode().value);
        byte[] ciphertext = new byte[plaintext.length + tagBytes()];
        aead(context.getSenderKey())
                .seal(nonce, associatedData(requestSequence), plaintext, 0, plaintext.length, ciphertext, 0);
        return ciphertext;
    }

    byte[] nonce(byte[] senderId, int sequence) {
        try {
            return OSSerializer.nonceGeneration(
                    OSSerializer.processPartialIV(sequence), senderId, context.getCommonIV(), context.getIVLength());
        } catch (OSException e) {
            throw new IllegalStateException("a nonce could not be built", e);
        }
    }

    /** COSE's Enc_structure. */
    private byte[] associatedData(int requestSequence) {
        byte[] external = OSSerializer.serializeAAD(
                CoAP.VERSION, algorithm.id, requestSequence, context.getRecipientId(), new OptionSet());
        return CBORObject.NewArray()
                .Add("Encrypt0")
                .Add(new byte[0])
                .Add(external)
                .EncodeToBytes();
    }

    private Aead aead(byte[] key) {
        return Ciphers.create(algorithm.suite, KeyMaterial.copyOf(key));
    }

    private int tagBytes() {
        return algorithm.suite.tagBits() / 8;
    }
}
