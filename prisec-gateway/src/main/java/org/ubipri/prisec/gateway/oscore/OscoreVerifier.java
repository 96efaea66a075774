package org.ubipri.prisec.gateway.oscore;

import java.math.BigInteger;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.oscore.CoapOSException;
import org.eclipse.californium.oscore.OscoreOptionDecoder;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.oscore.OscoreResult.Unverified;
import org.ubipri.prisec.gateway.oscore.OscoreResult.Verified;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.custody.OscoreService;
import org.ubipri.prisec.keys.spi.store.OscoreRecords;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * Verifies OSCORE requests. A sequence number is on disk before its request is acted on or answered, and a response takes
 * its request's nonce. So the gateway has no sequence of its own, and a restart needs no Echo or new context. Thread-safe;
 * calls wait for the store.
 */
public final class OscoreVerifier {
    private static final int LONGEST_PARTIAL_IV_BYTES = 5;
    private static final Unverified NO_CONTEXT =
            new Unverified(ResponseCode.UNAUTHORIZED, "Security context not found");

    private static final int CONTEXTS_REMEMBERED = 4096;

    private record Derived(OscoreRecords.Context context, OscoreCipher cipher) {}

    private final OscoreService service;
    private final Map<Long, Derived> contexts = Collections.synchronizedMap(new LruMap<>(CONTEXTS_REMEMBERED));

    public OscoreVerifier(KeyService keys) {
        this.service = keys.oscore();
    }

    /** Takes the value of the OSCORE option, and the whole payload. */
    public OscoreResult verify(byte[] option, byte[] ciphertext) {
        OscoreOptionDecoder header = decode(option);
        if (header == null) {
            return new Unverified(ResponseCode.BAD_OPTION, "Failed to decode COSE");
        }
        // An ID Context asks for the procedure of Appendix B.2, which no restart of ours calls for.
        Derived known = SenderIds.numberOf(header.getKid())
                .filter(number -> header.getIdContext() == null)
                .flatMap(this::find)
                .orElse(null);
        if (known == null) {
            return NO_CONTEXT;
        }
        long sequence = new BigInteger(1, header.getPartialIV()).longValue();
        if (sequence > Integer.MAX_VALUE) {
            return new Unverified(ResponseCode.UNAUTHORIZED, "Sequence numbers used up");
        }
        OscoreRecords.Context context = known.context();
        OscoreCipher cipher = known.cipher();
        byte[] plaintext = cipher.openRequest((int) sequence, ciphertext).orElse(null);
        if (plaintext == null) {
            return new Unverified(ResponseCode.BAD_REQUEST, "Decryption failed");
        }
        return switch (service.admit(context, sequence)) {
            case NEWEST -> new Verified(context, cipher, (int) sequence, false, plaintext);
            case OVERTAKEN -> new Verified(context, cipher, (int) sequence, true, plaintext);
            case REPLAYED -> new Unverified(ResponseCode.UNAUTHORIZED, "Replay detected");
            case ENDED -> {
                contexts.remove(context.number());
                yield NO_CONTEXT;
            }
        };
    }

    /** Returns the envelope for the sender's payload, or throws {@link PrisecException} with the refusal. */
    public byte[] seal(Verified sender, String topic, byte[] payload) {
        return service.seal(sender.context(), topic, payload);
    }

    /** From memory if it can, so that keys are derived once, and a forgery in a device's name costs the store nothing. */
    private Optional<Derived> find(long number) {
        return Optional.ofNullable(contexts.get(number))
                .or(() -> service.find(number).map(this::derive));
    }

    private Derived derive(OscoreRecords.Keyed keyed) {
        OscoreRecords.Context context = keyed.context();
        OscoreCipher cipher = new OscoreCipher(
                Algorithm.of(context.suite()),
                keyed.masterSecret(),
                keyed.masterSalt(),
                SenderIds.ofGateway(),
                SenderIds.of(context.number()),
                null);
        Derived derived = new Derived(context, cipher);
        contexts.put(context.number(), derived);
        return derived;
    }

    /** Californium's decoder passes reserved bits by, and pads a Partial IV that is cut short. */
    private static @Nullable OscoreOptionDecoder decode(byte[] option) {
        try {
            OscoreOptionDecoder header = new OscoreOptionDecoder(option);
            boolean whole = header.getKid() != null && header.getPartialIV() != null && header.getN() < option.length;
            return whole && (option[0] & 0xE0) == 0 && header.getN() <= LONGEST_PARTIAL_IV_BYTES ? header : null;
        } catch (CoapOSException e) {
            return null;
        }
    }
}
