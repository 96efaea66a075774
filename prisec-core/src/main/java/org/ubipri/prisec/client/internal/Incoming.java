package org.ubipri.prisec.client.internal;

import org.jspecify.annotations.Nullable;

/**
 * A message from its arrival until {@code done} is run.
 *
 * @param receipt only in a persistent session, where a message can come before its handler
 */
record Incoming(
        long arrival,
        long arrivedAt,
        String topic,
        byte[] frame,
        Runnable done,
        @Nullable Receipt receipt) {}
