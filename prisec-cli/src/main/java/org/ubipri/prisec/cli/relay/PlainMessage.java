package org.ubipri.prisec.cli.relay;

/** A message from the trusted broker. {@code arrivedAt} is on {@link System#nanoTime}'s clock. */
record PlainMessage(String topic, byte[] payload, Kind kind, long arrivedAt) {
    enum Kind {
        /** Just published, and not retained. */
        PASSING,
        /** Just published, and retained. */
        RETAINED,
        /** Just published, on a broker that does not say how. */
        UNKNOWN,
        /** Retained at some time before the relay subscribed. */
        STORED
    }

    PlainMessage as(Kind known) {
        return new PlainMessage(topic, payload, known, arrivedAt);
    }
}
