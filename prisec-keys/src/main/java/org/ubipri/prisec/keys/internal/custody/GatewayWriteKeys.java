package org.ubipri.prisec.keys.internal.custody;

import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import org.ubipri.prisec.keys.internal.lifecycle.KeyIssuer;
import org.ubipri.prisec.keys.internal.link.CipherPool;
import org.ubipri.prisec.keys.spi.store.KeyRecords;
import org.ubipri.prisec.spi.protocol.KeyUsage;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * The write keys that were created for this process, each with its counter. Nothing here is stored and no counter ever
 * goes back, so a restart, a forgotten entry or an undone transaction costs a new key and never repeats a nonce.
 */
public final class GatewayWriteKeys {
    private static final int KEYS_REMEMBERED = 100_000;

    /** What a key is kept for. Payloads that some suites cannot seal have a key of their own. */
    record Use(String device, String scope, boolean large) {}

    /**
     * A key of this process, and how much it has sealed.
     *
     * @param createdFor is stored with the key, and tells it from another that got its id after a rollback
     */
    record OwnKey(long keyId, RequestHeader createdFor, KeyUsage usage) {
        synchronized long takeCounter(int payloadBytes) {
            return usage.takeCounter(payloadBytes);
        }

        synchronized boolean isSpent() {
            return usage.isWornOut();
        }
    }

    final KeyIssuer issuer;
    final CipherPool ciphers;
    private final Map<Use, OwnKey> keys = new LruMap<>(KEYS_REMEMBERED);
    private final long run = new SecureRandom().nextLong();
    private long sequence;

    public GatewayWriteKeys(KeyIssuer issuer, CipherPool ciphers) {
        this.issuer = issuer;
        this.ciphers = ciphers;
    }

    synchronized Optional<OwnKey> find(Use use) {
        return Optional.ofNullable(keys.get(use));
    }

    synchronized void keep(Use use, OwnKey key) {
        keys.put(use, key);
    }

    synchronized RequestHeader nextRequest() {
        return new RequestHeader(KeyRecords.GATEWAY_NUMBER, run, sequence++);
    }
}
