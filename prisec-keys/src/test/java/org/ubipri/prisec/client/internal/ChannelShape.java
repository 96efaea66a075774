package org.ubipri.prisec.client.internal;

import java.util.List;
import java.util.Locale;

/** The channels of a {@link RandomHistory}. Each one's topics are its name, a slash and a device's id. */
enum ChannelShape {
    EVENTS("events", false),
    STATE("state", false),
    COMMANDS("commands", true),
    MAIL("events", true),
    /** Several writers share each of its topics. */
    SETTINGS("state", true);

    static final List<ChannelShape> ALL = List.of(values());

    final String kind;

    /** Whether the id in a topic is the reader's, and not the writer's. */
    final boolean addressed;

    ChannelShape(String kind, boolean addressed) {
        this.kind = kind;
        this.addressed = addressed;
    }

    static ChannelShape of(String topic) {
        return valueOf(topic.substring(0, topic.indexOf('/')).toUpperCase(Locale.ROOT));
    }

    String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    String topic(String device) {
        return id() + "/" + device;
    }

    String pattern() {
        return topic(addressed ? "{reader}" : "{writer}");
    }

    boolean isState() {
        return kind.equals("state");
    }

    /** A reader's lease on a command key is 30 seconds longer, and so still within a minute. */
    int leaseSeconds() {
        return this == COMMANDS ? 20 : 60;
    }
}
