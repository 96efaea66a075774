package org.ubipri.prisec.gateway.broker;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * What is known of a retained value without reading it.
 *
 * @param writer the device whose quota it counts against, or empty if that is not known
 * @param version when it was stored, in microseconds since 1970; each later change in a store has a higher one
 * @param expiresAt in milliseconds since 1970, or 0 for never
 * @param propertyBytes the length of its MQTT properties, which the store does not interpret
 * @param payloadBytes 0 in the record that clears a topic
 */
public record RetainedValue(
        String topic, String writer, long version, long expiresAt, int propertyBytes, int payloadBytes) {
    public Instant storedAt() {
        return Instant.EPOCH.plus(version, ChronoUnit.MICROS);
    }

    public boolean hasExpired() {
        return expiresAt != 0 && expiresAt <= System.currentTimeMillis();
    }
}
