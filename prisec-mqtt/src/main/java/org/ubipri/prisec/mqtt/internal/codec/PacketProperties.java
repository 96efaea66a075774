package org.ubipri.prisec.mqtt.internal.codec;

import java.util.Map;
import org.ubipri.prisec.mqtt.spi.options.BrokerCapabilities;

/** The properties of an MQTT 5 packet that are numbers or texts, by their ids. */
public record PacketProperties(Map<Integer, Long> numbers, Map<Integer, String> texts) {
    public static final PacketProperties NONE = new PacketProperties(Map.of(), Map.of());

    static final int SUBSCRIPTION_ID = 0x0B;
    static final int SESSION_EXPIRY = 0x11;
    static final int SERVER_KEEP_ALIVE = 0x13;
    static final int SERVER_REFERENCE = 0x1C;
    static final int REASON_STRING = 0x1F;
    static final int RECEIVE_MAXIMUM = 0x21;
    static final int MAXIMUM_QOS = 0x24;
    static final int RETAIN_AVAILABLE = 0x25;
    static final int MAXIMUM_PACKET_SIZE = 0x27;
    static final int WILDCARDS_AVAILABLE = 0x28;
    static final int SUBSCRIPTION_IDS_AVAILABLE = 0x29;
    static final int SHARED_AVAILABLE = 0x2A;

    /** For the properties of a CONNACK. */
    BrokerCapabilities toCapabilities(boolean resumed, int askedKeepAlive, boolean mqtt5) {
        int keepAlive = (int) number(SERVER_KEEP_ALIVE, 0);
        return new BrokerCapabilities(
                resumed,
                keepAlive == 0 ? askedKeepAlive : Math.min(keepAlive, askedKeepAlive),
                (int) number(RECEIVE_MAXIMUM, 65_535),
                number(MAXIMUM_PACKET_SIZE, BrokerCapabilities.LARGEST_PACKET),
                (int) number(MAXIMUM_QOS, 2),
                allows(RETAIN_AVAILABLE),
                allows(WILDCARDS_AVAILABLE),
                allows(SHARED_AVAILABLE),
                mqtt5 && allows(SUBSCRIPTION_IDS_AVAILABLE),
                numbers.get(SESSION_EXPIRY));
    }

    private long number(int id, long ifAbsent) {
        return numbers.getOrDefault(id, ifAbsent);
    }

    /** A feature is there unless the broker says otherwise. */
    private boolean allows(int id) {
        return number(id, 1) != 0;
    }
}
