package org.ubipri.prisec.keys.internal.link;

import java.util.Optional;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.lifecycle.DeviceRateLimit;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.link.CipherPool.MessageKey;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.spi.protocol.LinkRequest;

/** Checks proofs for readers that cannot. Thread-safe. */
final class ProofChecks {
    /** Verifying one holds up the store for about a tenth of a millisecond. */
    private static final int SIGNATURES_PER_SECOND = 200;

    private static final int SIGNATURES_IN_A_BURST = 500;

    private final CipherPool ciphers;
    private final DeviceRateLimit signatures = new DeviceRateLimit(SIGNATURES_PER_SECOND, SIGNATURES_IN_A_BURST);

    ProofChecks(CipherPool ciphers) {
        this.ciphers = ciphers;
    }

    /** For a holder of the key that may still read it. */
    Optional<Reason> refusal(KeyTransaction tx, String reader, Key key, LinkRequest.Check check) {
        if (key.proof().isSigned() && !signatures.tryTakeIn(tx, reader)) {
            return Optional.of(Reason.BUSY);
        }
        return ciphers.confirms(MessageKey.of(key, tx.records()), check)
                ? Optional.empty()
                : Optional.of(Reason.BAD_PROOF);
    }
}
