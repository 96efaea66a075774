package org.ubipri.prisec.mqtt.spi.options;

import org.jspecify.annotations.Nullable;

/**
 * What a broker announces in its CONNACK. MQTT 3.1.1 announces only {@code resumed}, and the rest then have the values of
 * a broker with no limits.
 *
 * @param resumed whether it still had the session
 * @param keepAliveSeconds the client's, or the broker's if that is shorter
 * @param receiveMaximum how many publications may await its answer
 * @param subscriptionIds whether it takes subscription identifiers, which 3.1.1 does not have
 * @param sessionExpirySeconds what it grants in place of what was asked for
 */
public record BrokerCapabilities(
        boolean resumed,
        int keepAliveSeconds,
        int receiveMaximum,
        long largestPacket,
        int maximumQos,
        boolean retain,
        boolean wildcards,
        boolean sharedSubscriptions,
        boolean subscriptionIds,
        @Nullable Long sessionExpirySeconds) {
    /** The protocol's own limit: a fixed header, and the most that its length can say. */
    public static final long LARGEST_PACKET = 5 + 268_435_455L;
}
