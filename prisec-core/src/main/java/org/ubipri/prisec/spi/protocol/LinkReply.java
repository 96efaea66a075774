package org.ubipri.prisec.spi.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.suite.Suite;

/** What the key service answers. Its shape depends on the request. */
public sealed interface LinkReply {
    byte[] encode();

    /** A status, state, suite or kind that this release does not know is read as a refusal. */
    static LinkReply parse(LinkRequest request, byte[] body) {
        WireReader in = new WireReader(body, 0);
        try {
            int status = in.u8();
            if (status != 0) {
                return Refused.read(status, in);
            }
            if (request instanceof LinkRequest.Listen) {
                return new Listening();
            }
            Lease lease = Lease.read(in);
            return request instanceof LinkRequest.Renew ? lease.readTerms(in) : Grant.read(lease, in);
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
                Reason.MALFORMED);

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

    /** The answer to LISTEN. */
    record Listening() implements LinkReply {
        @Override
        public byte[] encode() {
            return new WireWriter().u8(0).toBytes();
        }
    }

    /**
     * What follows the lease in the answer to RENEW.
     *
     * @param keyCheck the start of the key's {@link KeyFingerprint}, which shows an id that was issued twice
     * @param channelLeaseSeconds how old a command may be
     */
    record Terms(long keyCheck, int channelLeaseSeconds) {
        public static Terms of(KeyMaterial key, int channelLeaseSeconds) {
            return new Terms(KeyFingerprint.check(KeyFingerprint.of(key)), channelLeaseSeconds);
        }
    }

    /** The answer to RENEW: for how long the key may be used, counted from when the request was sent. */
    record Lease(boolean retired, int seconds, @Nullable Terms terms) implements LinkReply {
        public Lease(boolean retired, int seconds) {
            this(retired, seconds, null);
        }

        public Lease with(Terms newTerms) {
            return new Lease(retired, seconds, newTerms);
        }

        private Lease readTerms(WireReader in) {
            try {
                return with(new Terms(in.var(), in.amount(Integer.MAX_VALUE)));
            } catch (BadFrameException leftOut) {
                return this;
            }
        }

        private static Lease read(WireReader in) throws BadFrameException {
            int state = in.u8();
            if (state > 1) {
                throw unknown();
            }
            return new Lease(state == 1, in.amount(Integer.MAX_VALUE));
        }

        @Override
        public byte[] encode() {
            WireWriter out = begin();
            return (terms == null ? out : out.var(terms.keyCheck()).var(terms.channelLeaseSeconds())).toBytes();
        }

        private WireWriter begin() {
            return new WireWriter().u8(0).u8(retired ? 1 : 0).var(seconds);
        }
    }

    /** The answer to WRITE and READ. */
    record Grant(Lease lease, long keyId, Suite suite, ChannelKind kind, KeyMaterial key, String scope, String writer)
            implements LinkReply {
        private static Grant read(Lease lease, WireReader in) throws BadFrameException {
            long keyId = in.var();
            Suite suite = Suite.byId(in.u8()).orElseThrow(LinkReply::unknown);
            ChannelKind kind = ChannelKind.byId(in.u8()).orElseThrow(LinkReply::unknown);
            KeyMaterial key = KeyMaterial.copyOf(in.bytes(suite.keyBits() / 8));
            return new Grant(lease, keyId, suite, kind, key, in.str(), in.str());
        }

        @Override
        public byte[] encode() {
            return lease.begin()
                    .var(keyId)
                    .u8(suite.id())
                    .u8(kind.id())
                    .bytes(key.exposeBytes())
                    .str(scope)
                    .str(writer)
                    .toBytes();
        }
    }
}
