package org.ubipri.prisec.gateway.oscore;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.elements.util.DatagramReader;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.spi.MessageParser;
import org.ubipri.prisec.keys.spi.store.OscoreRecords;

/** What verifying an OSCORE request has found. */
public sealed interface OscoreResult {
    /** To be answered without protection, as section 8.2 of the RFC has it. */
    record Unverified(ResponseCode code, String diagnostic) implements OscoreResult {}

    /** An authentic request whose sequence number has just been used up, with the right to one protected response. */
    final class Verified implements OscoreResult {
        private final OscoreRecords.Context context;
        private final OscoreCipher cipher;
        private final int sequence;
        private final boolean overtaken;
        private final AtomicBoolean answered = new AtomicBoolean();
        private final @Nullable Request inner;

        Verified(
                OscoreRecords.Context context, OscoreCipher cipher, int sequence, boolean overtaken, byte[] plaintext) {
            this.context = context;
            this.cipher = cipher;
            this.sequence = sequence;
            this.overtaken = overtaken;
            this.inner = parse(plaintext);
        }

        public OscoreRecords.Context context() {
            return context;
        }

        /** Whether a later request of its sender came first. */
        public boolean isOvertaken() {
            return overtaken;
        }

        /** The request that was protected, with no outer option. Empty if it is badly formed. */
        public Optional<Request> inner() {
            return Optional.ofNullable(inner);
        }

        /** Returns the outer response's payload. Its OSCORE option is empty. */
        public byte[] protect(Response response) {
            if (answered.getAndSet(true)) {
                throw new IllegalStateException("a second response would repeat the nonce");
            }
            return cipher.sealResponse(sequence, response);
        }

        private static @Nullable Request parse(byte[] plaintext) {
            try {
                DatagramReader reader = new DatagramReader(plaintext, false);
                Request request = new Request(CoAP.Code.valueOf(reader.read(Byte.SIZE)));
                new MessageParser().parseOptionsAndPayload(reader, request);
                return request;
            } catch (RuntimeException malformed) {
                return null;
            }
        }
    }
}
