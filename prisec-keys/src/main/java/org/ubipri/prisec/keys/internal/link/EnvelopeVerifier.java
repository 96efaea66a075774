package org.ubipri.prisec.keys.internal.link;

import java.util.Optional;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.TransactionRunner;
import org.ubipri.prisec.keys.internal.link.CipherPool.MessageKey;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** Checks that an envelope is under an active key, within that key's scope, and has the right tag. Thread-safe. */
public record EnvelopeVerifier(TransactionRunner transactions, CipherPool ciphers) {
    /** The envelope may be long, so it is opened after the transaction. */
    public boolean verify(String topic, byte[] frame) {
        try {
            Envelope envelope = Envelope.parse(frame);
            return opens(transactions.run(tx -> keyOf(tx, topic, envelope)), topic, envelope);
        } catch (BadFrameException e) {
            return false;
        }
    }

    public void verify(String topic, byte[] frame, Callback<Boolean> callback) {
        try {
            Envelope envelope = Envelope.parse(frame);
            transactions.run(tx -> opens(keyOf(tx, topic, envelope), topic, envelope), callback);
        } catch (BadFrameException e) {
            callback.ended(() -> false);
        }
    }

    /** The key that an envelope names, if it may be used on this topic now. */
    private static Optional<MessageKey> keyOf(KeyTransaction tx, String topic, Envelope envelope) {
        return tx.key(envelope.keyId())
                .filter(key -> key.isActive()
                        && TopicFilter.isTopic(topic)
                        && key.scope().matches(topic))
                .filter(key -> !envelope.retained() || key.channel().kind().isRetainable())
                .map(key -> MessageKey.of(key, tx.records()));
    }

    private boolean opens(Optional<MessageKey> key, String topic, Envelope envelope) {
        try {
            if (key.isPresent()) {
                ciphers.open(key.get(), envelope, topic);
            }
            return key.isPresent();
        } catch (BadFrameException e) {
            return false;
        }
    }
}
