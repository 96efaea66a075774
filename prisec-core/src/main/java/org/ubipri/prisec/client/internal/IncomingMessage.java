package org.ubipri.prisec.client.internal;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.client.internal.keys.ProofCheck;
import org.ubipri.prisec.spi.transport.Receipt;

/**
 * A message from its arrival until {@code done} is run.
 *
 * @param receipt only in a persistent session, where a message can come before its handler
 * @param opened takes the place of the frame, which can be opened only once
 */
record IncomingMessage(
        long arrival,
        long arrivedAt,
        String topic,
        byte[] frame,
        Runnable done,
        @Nullable Receipt receipt,
        ProofCheck check,
        @Nullable OpenedMessage opened) {
    private static final byte[] NO_FRAME = {};

    IncomingMessage openedAs(OpenedMessage message) {
        return new IncomingMessage(arrival, arrivedAt, topic, NO_FRAME, done, receipt, check, message);
    }

    IncomingMessage withDone(Runnable newDone) {
        return new IncomingMessage(arrival, arrivedAt, topic, frame, newDone, receipt, check, opened);
    }

    int size() {
        return opened == null ? frame.length : opened.size();
    }
}
