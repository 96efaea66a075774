package org.ubipri.prisec.spi.protocol;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.suite.Suite;

/** What the key service answers. Its shape depends on the request. */
public sealed interface LinkReply {
    byte[] encode();

    /** A status, state, suite, kind or form that this release does not know is read as a refusal. */
    static LinkReply parse(LinkRequest request, byte[] body) {
        WireReader in = new WireReader(body, 0);
        try {
            int status = in.u8();
            if (status != 0) {
                return Refused.read(status, in);
            }
            if (request instanceof LinkRequest.Write write) {
                return Grant.read(write.abilities(), true, in);
            } else if (request instanceof LinkRequest.Read read) {
                return Grant.read(read.abilities(), false, in);
            } else if (request instanceof LinkRequest.Renew) {
                return Renewal.read(in);
            } else if (request instanceof LinkRequest.Batch batch) {
                return Answers.read(batch, in);
            } else if (request instanceof LinkRequest.Fresh) {
                return new Sealed(in.bytes(X25519Keys.BYTES), in.bytes(in.remaining()));
            }
            return new Ok();
        } catch (BadFrameException e) {
            return new Refused(e.reason());
        }
    }

    private static BadFrameException unknown() {
        return new BadFrameException(Reason.UNSUPPORTED_VERSION);
    }

    /**
     * Ids that no key has, from {@code first} to {@code last}. With them a reader need not ask about each made-up id.
     * {@link Long#MAX_VALUE} stands for all higher ids too.
     */
    record UnusedIds(long first, long last) {
        /** The id for comparing with a range. Ids are unsigned, and those from 2^63 on all count as the highest. */
        public static long placeOf(long keyId) {
            return keyId < 0 ? Long.MAX_VALUE : keyId;
        }
    }

    /** {@code unused} comes with UNKNOWN_KEY in answer to READ. */
    record Refused(Reason reason, @Nullable UnusedIds unused) implements LinkReply {
        /** In the order of their status bytes, from 1. */
        public static final List<Reason> ON_THE_WIRE = List.of(
                Reason.DENIED,
                Reason.NO_CHANNEL,
                Reason.NO_SUITE,
                Reason.UNKNOWN_KEY,
                Reason.REVOKED,
                Reason.BEFORE_JOIN,
                Reason.BUSY,
                Reason.MALFORMED,
                Reason.NEEDS_PROOF,
                Reason.BAD_PROOF);

        public Refused(Reason reason) {
            this(reason, null);
        }

        private static Refused read(int status, WireReader in) {
            Reason reason = status <= ON_THE_WIRE.size() ? ON_THE_WIRE.get(status - 1) : Reason.UNSUPPORTED_VERSION;
            try {
                return new Refused(reason, reason == Reason.UNKNOWN_KEY ? new UnusedIds(in.var(), in.var()) : null);
            } catch (BadFrameException leftOut) {
                return new Refused(reason);
            }
        }

        @Override
        public byte[] encode() {
            if (!ON_THE_WIRE.contains(reason)) {
                throw new IllegalStateException(reason + " has no status on the wire");
            }
            WireWriter out = new WireWriter().u8(ON_THE_WIRE.indexOf(reason) + 1);
            return (unused == null ? out : out.var(unused.first()).var(unused.last())).toBytes();
        }
    }

    /** The answer to BATCH. */
    record Answers(List<LinkReply> parts) implements LinkReply {
        private static Answers read(LinkRequest.Batch batch, WireReader in) throws BadFrameException {
            List<LinkReply> parts = new ArrayList<>();
            for (LinkRequest request : batch.parts()) {
                parts.add(parse(request, in.sized()));
            }
            return new Answers(parts);
        }

        @Override
        public byte[] encode() {
            WireWriter out = new WireWriter().u8(0);
            parts.forEach(part -> out.sized(part.encode()));
            return out.toBytes();
        }
    }

    /** The answer to FRESH. */
    record Sealed(byte[] encapsulatedKey, byte[] ciphertext) implements LinkReply {
        @Override
        public byte[] encode() {
            return new WireWriter()
                    .u8(0)
                    .bytes(encapsulatedKey)
                    .bytes(ciphertext)
                    .toBytes();
        }
    }

    /** The answer to LISTEN and CHECK. */
    record Ok() implements LinkReply {
        @Override
        public byte[] encode() {
            return new WireWriter().u8(0).toBytes();
        }
    }

    /**
     * What may follow the age in the answer to RENEW.
     *
     * @param keyCheck the start of the key's {@link KeyFingerprint}, which shows an id that was issued twice
     * @param channelLeaseSeconds how old a command may be
     */
    record Terms(long keyCheck, int channelLeaseSeconds) {
        public static Terms of(KeyMaterial key, int channelLeaseSeconds) {
            return new Terms(KeyFingerprint.check(KeyFingerprint.of(key)), channelLeaseSeconds);
        }
    }

    /** For how long a key may be used, counted from when the request was sent. */
    record Lease(boolean retired, int seconds) {
        private static Lease read(WireReader in) throws BadFrameException {
            int state = in.u8();
            if (state > 1) {
                throw unknown();
            }
            return new Lease(state == 1, in.amount(Integer.MAX_VALUE));
        }

        private WireWriter begin() {
            return new WireWriter().u8(0).u8(retired ? 1 : 0).var(seconds);
        }
    }

    /** The answer to RENEW. */
    record Renewal(Lease lease, int ageSeconds, @Nullable Terms terms) implements LinkReply {
        private static Renewal read(WireReader in) throws BadFrameException {
            Lease lease = Lease.read(in);
            int ageSeconds = in.amount(Integer.MAX_VALUE);
            return new Renewal(
                    lease, ageSeconds, in.remaining() == 0 ? null : new Terms(in.var(), in.amount(Integer.MAX_VALUE)));
        }

        @Override
        public byte[] encode() {
            WireWriter out = lease.begin().var(ageSeconds);
            return (terms == null ? out : out.var(terms.keyCheck()).var(terms.channelLeaseSeconds())).toBytes();
        }
    }

    /**
     * The end of a grant to a client that has proofs.
     *
     * @param madeAt when the key was made, in seconds since 1970
     */
    record Proving(ProofKeys keys, long madeAt, int ageSeconds) {
        public static final Proving PLAIN = new Proving(ProofKeys.PLAIN, 0, 0);

        /** The last second of the year 9999. */
        private static final long LATEST = 253_402_300_799L;

        private static Proving read(Suite suite, boolean toWrite, WireReader in) throws BadFrameException {
            int form = in.u8();
            if (form >= Proof.Form.values().length) {
                throw unknown();
            }
            if (form == 0) {
                return PLAIN;
            }
            long madeAt = in.varUpTo(LATEST);
            int ageSeconds = in.amount(Integer.MAX_VALUE);
            return new Proving(ProofKeys.read(Proof.Form.values()[form], suite, toWrite, in), madeAt, ageSeconds);
        }

        private void write(WireWriter out) {
            out.u8(keys.proof().form().ordinal());
            if (keys.proof().isProven()) {
                keys.write(out.var(madeAt).var(ageSeconds));
            }
        }
    }

    /** The answer to WRITE and READ. A client without proofs gets no {@code proving}. */
    record Grant(
            Lease lease,
            long keyId,
            Suite suite,
            ChannelKind kind,
            KeyMaterial key,
            String scope,
            String writer,
            @Nullable Proving proving)
            implements LinkReply {

        private static Grant read(Abilities abilities, boolean toWrite, WireReader in) throws BadFrameException {
            Lease lease = Lease.read(in);
            long keyId = in.var();
            Suite suite = Suite.byId(in.u8()).orElseThrow(LinkReply::unknown);
            ChannelKind kind = ChannelKind.byId(in.u8()).orElseThrow(LinkReply::unknown);
            KeyMaterial key = KeyMaterial.copyOf(in.bytes(suite.keyBits() / 8));
            String scope = in.str();
            String writer = in.str();
            Proving proving = abilities.hasProofs() ? Proving.read(suite, toWrite, in) : null;
            return new Grant(lease, keyId, suite, kind, key, scope, writer, proving);
        }

        public MessageCipher cipher() {
            return new MessageCipher(keyId, suite, key, proving == null ? ProofKeys.PLAIN : proving.keys());
        }

        @Override
        public byte[] encode() {
            WireWriter out = lease.begin()
                    .var(keyId)
                    .u8(suite.id())
                    .u8(kind.id())
                    .bytes(key.exposeBytes())
                    .str(scope)
                    .str(writer);
            if (proving != null) {
                proving.write(out);
            }
            return out.toBytes();
        }
    }
}
