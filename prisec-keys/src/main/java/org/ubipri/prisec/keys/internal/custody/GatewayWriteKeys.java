package org.ubipri.prisec.keys.internal.custody;

import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import org.ubipri.prisec.keys.spi.store.KeyRecords;
import org.ubipri.prisec.spi.protocol.KeyUsage;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * The write keys that were minted for this process, each with its counter. Nothing here is stored and no counter ever
 * goes back, so a restart, a forgotten entry or an undone transaction costs a new key and never repeats a nonce.
 */
public final class GatewayWriteKeys {
    private static final int KEYS_REMEMBERED = 100_000;

    /** What a key is kept for. Payloads that some suites cannot seal have a key of their own. */
    record Use(String device, String scope, boolean large) {}

    static final class Own {
        final long keyId;

        /** The id of a minting that was undone goes to another's key. This is stored with the key, and tells. */
        final RequestHeader createdFor;

        private final KeyUsage wear = new KeyUsage();

        Own(long keyId, RequestHeader createdFor) {
            this.keyId = keyId;
            this.createdFor = createdFor;
        }

        synchronized long takeCounter(int payloadBytes) {
            return wear.takeCounter(payloadBytes);
        }

        synchronized boolean isSpent() {
            return wear.isWornOut();
        }
    }

    private final Map<Use, Own> keys = new LruMap<>(KEYS_REMEMBERED);
    private final long run = new SecureRandom().nextLong();
    private long sequence;

    synchronized Optional<Own> find(Use use) {
        return Optional.ofNullable(keys.get(use));
    }

    synchronized void keep(Use use, Own key) {
        keys.put(use, key);
    }

    synchronized RequestHeader nextRequest() {
        return new RequestHeader(KeyRecords.GATEWAY_NUMBER, run, sequence++);
    }
}
