package org.ubipri.prisec.mqtt.spi.options;

/** What a subscription asks for. The last two need a broker that has subscription identifiers. */
public enum SubscribeMode {
    QOS_1,
    /** So that nothing waits for an acknowledgement. */
    QOS_0,
    /** Retain flags as the publisher set them, and none of this connection's own messages. */
    AS_PUBLISHED,
    /** Follows {@link #AS_PUBLISHED} for the same filter. What is published from now on is not marked as stored. */
    LIVE_FROM_NOW;

    public int qos() {
        return this == QOS_0 ? 0 : 1;
    }
}
