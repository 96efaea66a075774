package org.ubipri.prisec.mqtt.spi.connection;

import java.util.Map;

/** The properties of an MQTT 5 packet that are numbers or texts, by their ids. */
record Properties(Map<Integer, Long> numbers, Map<Integer, String> texts) {
    static final Properties NONE = new Properties(Map.of(), Map.of());

    static final int SUBSCRIPTION_ID = 0x0B;
    static final int SESSION_EXPIRY = 0x11;
    static final int ASSIGNED_CLIENT_ID = 0x12;
    static final int SERVER_KEEP_ALIVE = 0x13;
    static final int SERVER_REFERENCE = 0x1C;
    static final int REASON_STRING = 0x1F;
    static final int RECEIVE_MAXIMUM = 0x21;
    static final int TOPIC_ALIAS_MAXIMUM = 0x22;
    static final int MAXIMUM_QOS = 0x24;
    static final int RETAIN_AVAILABLE = 0x25;
    static final int MAXIMUM_PACKET_SIZE = 0x27;
    static final int WILDCARDS_AVAILABLE = 0x28;
    static final int SUBSCRIPTION_IDS_AVAILABLE = 0x29;
    static final int SHARED_AVAILABLE = 0x2A;

    long number(int id, long ifAbsent) {
        Long number = numbers.get(id);
        return number == null ? ifAbsent : number;
    }

    /** A feature is there unless the broker says otherwise. */
    boolean allows(int id) {
        return number(id, 1) != 0;
    }
}
