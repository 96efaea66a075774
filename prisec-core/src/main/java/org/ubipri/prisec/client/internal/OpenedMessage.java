package org.ubipri.prisec.client.internal;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.suite.Suite;

/** A direct request or response waits for no handler, and so has no {@code validity}. */
record OpenedMessage(
        String topic,
        String writer,
        Suite suite,
        boolean retained,
        byte[] payload,
        @Nullable Validity validity) implements Message {
    /** A copy, since several handlers may get one message. */
    @Override
    public byte[] payload() {
        return payload.clone();
    }

    int size() {
        return payload.length;
    }

    OpenedMessage with(Validity newValidity) {
        return new OpenedMessage(topic, writer, suite, retained, payload, newValidity);
    }

    @Override
    public String toString() {
        return payload.length + " bytes from " + writer + " on " + Text.quote(topic) + " in " + suite;
    }
}
