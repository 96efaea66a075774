package org.ubipri.prisec.keys.internal.link;

import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.TransactionRunner;
import org.ubipri.prisec.keys.internal.link.CipherPool.MessageKey;
import org.ubipri.prisec.keys.spi.link.HeapPlan;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * Checks that an envelope has the right tag and proof, is under an active key, and is within that key's scope. The tag is checked
 * first, outside any transaction, so forgeries under a key cost the store only one fetch of that key. Thread-safe.
 */
public final class EnvelopeVerifier {
    private static final int KEYS_REMEMBERED = Math.min(HeapPlan.OF_THIS_PROCESS.rows(), 10_000);

    private final TransactionRunner transactions;
    private final CipherPool ciphers;
    private final IssuedNumbers issued;
    private final Map<Long, MessageKey> keys = Collections.synchronizedMap(new LruMap<>(KEYS_REMEMBERED));
    /** Issued ids without an active key. They are kept apart, so that a flood of them evicts no active key. */
    private final Map<Long, Boolean> deadIds = Collections.synchronizedMap(new LruMap<>(KEYS_REMEMBERED));

    public EnvelopeVerifier(Store store, TransactionRunner transactions, CipherPool ciphers) {
        this.transactions = transactions;
        this.ciphers = ciphers;
        this.issued = new IssuedNumbers(store, records -> records.nextKeyId() - 1);
    }

    /** Checks the tag on the caller's thread, so the envelope may be long. */
    public boolean verify(String topic, byte[] frame) {
        Envelope envelope = Envelope.tryParse(frame).orElse(null);
        if (envelope == null) {
            return false;
        }
        Supplier<Optional<MessageKey>> found = Callback.start(callback -> findKey(envelope.keyId(), callback));
        return found.get()
                .filter(key -> opens(key, topic, envelope)
                        && transactions.run(LockPlan.READ, tx -> allows(tx, key, topic, envelope)))
                .isPresent();
    }

    public void verify(String topic, byte[] frame, Callback<Boolean> callback) {
        Envelope envelope = Envelope.tryParse(frame).orElse(null);
        if (envelope == null) {
            callback.ended(() -> false);
            return;
        }
        findKey(
                envelope.keyId(),
                found -> callback.failIfThrown(() -> {
                    MessageKey key = found.get().orElse(null);
                    if (key != null && opens(key, topic, envelope)) {
                        transactions.run(LockPlan.READ, tx -> allows(tx, key, topic, envelope), callback);
                    } else {
                        callback.ended(() -> false);
                    }
                }));
    }

    /** For when the database may have been replaced by another. */
    public void forgetAll() {
        keys.clear();
        deadIds.clear();
    }

    private void findKey(long id, Callback<Optional<MessageKey>> callback) {
        MessageKey remembered = keys.get(id);
        if (remembered != null || deadIds.get(id) != null) {
            callback.ended(() -> Optional.ofNullable(remembered));
            return;
        }
        issued.check(
                id,
                exists -> callback.failIfThrown(() -> {
                    if (exists.get()) {
                        transactions.run(LockPlan.READ, tx -> fetchKey(tx, id), callback);
                    } else {
                        callback.ended(Optional::empty);
                    }
                }));
    }

    private Optional<MessageKey> fetchKey(KeyTransaction tx, long id) {
        Optional<MessageKey> active = tx.key(id).filter(Key::isActive).map(key -> MessageKey.of(key, tx.records()));
        if (active.isPresent()) {
            tx.notices().afterCommit(() -> keys.put(id, active.get()));
        } else if (id < tx.records().nextKeyId()) {
            if (tx.records().key(id).isEmpty()) {
                // Another service may have taken the id, and not have committed its key yet.
                tx.records().requireSite();
            }
            tx.notices().afterCommit(() -> deadIds.put(id, true));
        }
        return active;
    }

    /** Whether the store still has the key that the tag was checked under, and it may be used on this topic now. */
    private boolean allows(KeyTransaction tx, MessageKey checked, String topic, Envelope envelope) {
        Key key = tx.key(checked.id()).orElse(null);
        if (key == null || !key.isActive() || !MessageKey.of(key, tx.records()).equals(checked)) {
            keys.remove(checked.id());
            return false;
        }
        return key.scope().matches(topic)
                && (!envelope.retained() || key.channel().kind().isRetainable());
    }

    private boolean opens(MessageKey key, String topic, Envelope envelope) {
        if (!TopicFilter.isTopic(topic)) {
            return false;
        }
        try {
            ciphers.open(key, envelope, topic);
            return true;
        } catch (BadFrameException e) {
            return false;
        }
    }
}
