package org.ubipri.prisec.client.internal;

import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.internal.keys.LeasedKey;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.suite.Suite;

/** A message whose tag was right. A direct request or response waits for no handler, and so has no {@code validity}. */
public record OpenedMessage(
        String topic,
        String writer,
        Suite suite,
        boolean retained,
        Optional<Instant> sealedAt,
        byte[] payload,
        @Nullable ValidityCheck validity)
        implements Message {
    OpenedMessage(String topic, LeasedKey key, Envelope envelope, byte[] payload, @Nullable ValidityCheck validity) {
        this(topic, key.writer, key.suite, envelope.retained(), key.dateOf(envelope), payload, validity);
    }

    @Override
    public boolean writerProven() {
        return sealedAt.isPresent();
    }

    /** Returns the check for a message that a subscription's handler was given. */
    public static ValidityCheck validityOf(Message message) {
        return Objects.requireNonNull(((OpenedMessage) message).validity());
    }

    /** A copy, since several handlers may get one message. */
    @Override
    public byte[] payload() {
        return payload.clone();
    }

    int size() {
        return payload.length;
    }

    @Override
    public String toString() {
        return payload.length + " bytes from " + writer + " on " + Text.quote(topic) + " in " + suite;
    }
}
