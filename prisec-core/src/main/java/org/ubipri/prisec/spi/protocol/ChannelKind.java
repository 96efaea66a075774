package org.ubipri.prisec.spi.protocol;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.ubipri.prisec.spi.text.Names;

/** What a channel carries, which decides how far back a reader may look and how long keys live. */
public enum ChannelKind {
    /** A reader opens a command in one run only, and in the order of writing. */
    COMMANDS(30),
    /** A reader opens what was sealed since it joined. */
    EVENTS(30 * 86_400),
    /** A reader opens older messages too, as a retained value needs. */
    STATE(365 * 86_400);

    private final int retentionSeconds;

    ChannelKind(int retentionSeconds) {
        this.retentionSeconds = retentionSeconds;
    }

    public static ChannelKind parse(String name) {
        return Names.find("channel kind", name, List.of(values()), Map.of());
    }

    static Optional<ChannelKind> byId(int id) {
        return id < values().length ? Optional.of(values()[id]) : Optional.empty();
    }

    /** Its number on the wire. */
    int id() {
        return ordinal();
    }

    /** Retained messages and wills bypass the replay window, which is safe only for a current value. */
    public boolean isRetainable() {
        return this == STATE;
    }

    /** How long readers can still get a key after its retirement. */
    public int defaultRetentionSeconds() {
        return retentionSeconds;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
