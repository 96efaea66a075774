package org.ubipri.prisec.keys.internal;

import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import org.ubipri.prisec.envelope.internal.KeyWear;
import org.ubipri.prisec.envelope.internal.RequestHeader;
import org.ubipri.prisec.internal.RecentMap;

/**
 * The write keys that were minted for this process, each with its counter. Nothing here is stored and no counter ever
 * goes back, so a restart, a forgotten entry or an undone transaction costs a new key and never repeats a nonce.
 */
final class OwnKeys {
    private static final int KEYS_REMEMBERED = 100_000;

    /** What a key is kept for. Payloads that some suites cannot seal have a key of their own. */
    record Use(String device, String scope, boolean large) {}

    static final class Own {
        final long keyId;

        /** The id of a minting that was undone goes to another's key. This is stored with the key, and tells. */
        final RequestHeader mintedFor;

        private final KeyWear wear = new KeyWear();

        Own(long keyId, RequestHeader mintedFor) {
            this.keyId = keyId;
            this.mintedFor = mintedFor;
        }

        synchronized long takeCounter(int payloadBytes) {
            return wear.takeCounter(payloadBytes);
        }

        synchronized boolean isSpent() {
            return wear.isWornOut();
        }
    }

    private final Map<Use, Own> keys = new RecentMap<>(KEYS_REMEMBERED);
    private final long run = new SecureRandom().nextLong();
    private long sequence;

    synchronized Optional<Own> find(Use use) {
        return Optional.ofNullable(keys.get(use));
    }

    synchronized void keep(Use use, Own key) {
        keys.put(use, key);
    }

    synchronized RequestHeader nextRequest() {
        return new RequestHeader(KeyService.OWN_NUMBER, run, sequence++);
    }
}
