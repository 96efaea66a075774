package org.ubipri.prisec.spi.topics;

/** The MQTT topics that carry each device's link. No channel may overlap them. */
public final class LinkTopics {
    public static final TopicFilter ALL = TopicFilter.parse("prisec/#");
    public static final TopicFilter EVERY_UP = TopicFilter.parse("prisec/+/up");

    /** No channel or link has this topic, so subscribing to it only tests that an answer comes. */
    public static final String UNUSED = "prisec/none";

    private LinkTopics() {}

    /** Where a device publishes its requests. */
    public static String up(String device) {
        return "prisec/" + device + "/up";
    }

    /** Where a device receives replies and hints. */
    public static String down(String device) {
        return "prisec/" + device + "/down";
    }
}
