package org.ubipri.prisec.mqtt.spi.connection;

import org.jspecify.annotations.Nullable;

/**
 * What a broker that has taken the login announces. MQTT 3.1.1 announces only {@code resumed}, and the rest then have
 * the values of a broker with no limits. Its texts are as the broker sent them, so quote them before they are shown.
 *
 * @param resumed whether it still had the session
 * @param keepAliveSeconds the client's, or the broker's if that is shorter
 * @param receiveMaximum how many publications may await its answer
 * @param subscriptionIds whether it takes subscription identifiers, which 3.1.1 does not have
 * @param sessionExpirySeconds what it grants in place of what was asked for
 * @param topicAliasMaximum how many aliases it would take; PRISEC sends none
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
        int topicAliasMaximum,
        @Nullable Long sessionExpirySeconds,
        @Nullable String assignedClientId,
        @Nullable String serverReference,
        @Nullable String reasonString) {
    /** The protocol's own limit: a fixed header, and the most that its length can say. */
    public static final long LARGEST_PACKET = 5 + 268_435_455L;

    static BrokerCapabilities of(boolean resumed, Endpoint endpoint, Properties announced) {
        int asked = endpoint.keepAliveSeconds();
        int keepAlive = (int) announced.number(Properties.SERVER_KEEP_ALIVE, 0);
        return new BrokerCapabilities(
                resumed,
                keepAlive == 0 ? asked : Math.min(keepAlive, asked),
                (int) announced.number(Properties.RECEIVE_MAXIMUM, 65_535),
                announced.number(Properties.MAXIMUM_PACKET_SIZE, LARGEST_PACKET),
                (int) announced.number(Properties.MAXIMUM_QOS, 2),
                announced.allows(Properties.RETAIN_AVAILABLE),
                announced.allows(Properties.WILDCARDS_AVAILABLE),
                announced.allows(Properties.SHARED_AVAILABLE),
                endpoint.address().mqtt5() && announced.allows(Properties.SUBSCRIPTION_IDS_AVAILABLE),
                (int) announced.number(Properties.TOPIC_ALIAS_MAXIMUM, 0),
                announced.numbers().get(Properties.SESSION_EXPIRY),
                announced.texts().get(Properties.ASSIGNED_CLIENT_ID),
                announced.texts().get(Properties.SERVER_REFERENCE),
                announced.texts().get(Properties.REASON_STRING));
    }

    /** Why the broker would hang up on this, or null. */
    @Nullable
    Refusal forbid(SentPacket request, int qos, long packetBytes) {
        String topic = request.topic();
        if (packetBytes > largestPacket) {
            return Refusal.tooLarge(packetBytes, largestPacket);
        }
        if (request.kind() == SentPacket.Kind.UNSUBSCRIBE) {
            return null;
        }
        if (qos > maximumQos) {
            return Refusal.announced(ReasonCode.QOS_NOT_SUPPORTED);
        }
        if (request.kind() == SentPacket.Kind.RETAIN && !retain) {
            return Refusal.announced(ReasonCode.RETAIN_NOT_SUPPORTED);
        }
        if (!sharedSubscriptions && topic.startsWith("$share/")) {
            return Refusal.announced(ReasonCode.SHARED_SUBSCRIPTIONS_NOT_SUPPORTED);
        }
        if (!wildcards && (topic.contains("+") || topic.contains("#"))) {
            return Refusal.announced(ReasonCode.WILDCARD_SUBSCRIPTIONS_NOT_SUPPORTED);
        }
        return null;
    }
}
