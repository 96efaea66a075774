package org.ubipri.prisec.keys.internal.link;

import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.KeyRecords;
import org.ubipri.prisec.keys.spi.store.KeySecrets;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.LinkCipher;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.ProofKeys;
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
    private static final int FEW_SLOTS = 4;

    // The number spreads the entries, since the hash code of key material does not depend on its bytes.
    record LinkKeys(long number, Suite suite, KeyMaterial upKey, KeyMaterial downKey) {}

    /** All that is needed to seal and open under a message key, also after its transaction. */
    public record MessageKey(long id, Suite suite, KeyMaterial material, ProofKeys proofKeys) {
        public static MessageKey of(Key key, KeyRecords records) {
            return of(key, records.secretsOf(key));
        }

        public static MessageKey of(Key key, KeySecrets secrets) {
            return new MessageKey(
                    key.id(), key.suite(), secrets.key(), ProofKeys.ofWriter(key.proof(), secrets.origin()));
        }

        private MessageCipher cipher() {
            return new MessageCipher(id, suite, material, proofKeys);
        }
    }

    private final Idle<LinkKeys, LinkCipher> links =
            new Idle<>(REMEMBERED, keys -> new LinkCipher(keys.suite(), keys.upKey(), keys.downKey()));
    private final Idle<MessageKey, MessageCipher> messages = new Idle<>(REMEMBERED, MessageKey::cipher);

    /** Each slot is a cipher of its own. */
    private final Idle<MessageKey, MessageCipher> messagesWithManySlots =
            new Idle<>(REMEMBERED / 8, MessageKey::cipher);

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

    public byte[] seal(MessageKey key, MessageType type, long counter, int seconds, String topic, byte[] payload) {
        MessageCipher cipher = poolOf(key).take(key);
        byte[] envelope = cipher.seal(type, counter, seconds, topic, MessageCipher.NO_BINDING, payload);
        poolOf(key).put(key, cipher);
        return envelope;
    }

    /** With the origin, so every part of the proof must be right. */
    public byte[] open(MessageKey key, Envelope envelope, String topic) throws BadFrameException {
        MessageCipher cipher = poolOf(key).take(key);
        try {
            return cipher.open(envelope, topic, MessageCipher.NO_BINDING);
        } finally {
            poolOf(key).put(key, cipher);
        }
    }

    boolean confirms(MessageKey key, LinkRequest.Check check) {
        MessageCipher cipher = poolOf(key).take(key);
        boolean right = cipher.confirms(check);
        poolOf(key).put(key, cipher);
        return right;
    }

    private Idle<MessageKey, MessageCipher> poolOf(MessageKey key) {
        return key.proofKeys().proof().slots() > FEW_SLOTS ? messagesWithManySlots : messages;
    }

    private static final class Idle<K, C> {
        private final Map<K, C> ciphers;
        private final Function<K, C> create;

        Idle(int capacity, Function<K, C> create) {
            this.ciphers = Collections.synchronizedMap(new LruMap<>(capacity));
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
