package org.ubipri.prisec.keys.internal.link;

import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.KeyRecords;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.LinkCipher;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.util.LruMap;
import org.ubipri.prisec.suite.Suite;

/**
 * Keeps ciphers for reuse, since setting one up costs more than a short message does. A cipher is found by its very key,
 * so none can be out of date. Thread-safe: a cipher leaves the pool while it is in use, so no thread waits for another's
 * message.
 */
public final class CipherPool {
    private static final int REMEMBERED = 1024;

    // The number spreads the entries, since the hash code of key material does not depend on its bytes.
    record LinkKeys(long number, Suite suite, KeyMaterial upKey, KeyMaterial downKey) {}

    /** All that is needed to seal and open under a message key, also after its transaction. */
    public record MessageKey(long id, Suite suite, KeyMaterial material) {
        public static MessageKey of(Key key, KeyRecords records) {
            return new MessageKey(key.id(), key.suite(), records.materialOf(key));
        }
    }

    private final Idle<LinkKeys, LinkCipher> links =
            new Idle<>(keys -> new LinkCipher(keys.suite(), keys.upKey(), keys.downKey()));
    private final Idle<MessageKey, MessageCipher> messages =
            new Idle<>(key -> new MessageCipher(key.id(), key.suite(), key.material()));

    /** The request's body; empty unless its tag is right. */
    Optional<byte[]> openRequest(LinkKeys keys, RequestHeader header, byte[] frame) {
        LinkCipher cipher = links.take(keys);
        try {
            return Optional.of(cipher.openRequest(header, frame));
        } catch (BadFrameException e) {
            return Optional.empty();
        } finally {
            links.put(keys, cipher);
        }
    }

    byte[] sealReply(LinkKeys keys, RequestHeader request, byte[] body) {
        LinkCipher cipher = links.take(keys);
        byte[] reply = cipher.sealReply(request, body);
        links.put(keys, cipher);
        return reply;
    }

    public byte[] seal(MessageKey key, long counter, boolean retained, String topic, byte[] payload) {
        MessageCipher cipher = messages.take(key);
        byte[] envelope = cipher.seal(counter, retained, topic, MessageCipher.NO_BINDING, payload);
        messages.put(key, cipher);
        return envelope;
    }

    public byte[] open(MessageKey key, Envelope envelope, String topic) throws BadFrameException {
        MessageCipher cipher = messages.take(key);
        try {
            return cipher.open(envelope, topic, MessageCipher.NO_BINDING);
        } finally {
            messages.put(key, cipher);
        }
    }

    private static final class Idle<K, C> {
        private final Map<K, C> ciphers = Collections.synchronizedMap(new LruMap<>(REMEMBERED));
        private final Function<K, C> create;

        Idle(Function<K, C> create) {
            this.create = create;
        }

        C take(K key) {
            C idle = ciphers.remove(key);
            return idle == null ? create.apply(key) : idle;
        }

        void put(K key, C cipher) {
            ciphers.put(key, cipher);
        }
    }
}
