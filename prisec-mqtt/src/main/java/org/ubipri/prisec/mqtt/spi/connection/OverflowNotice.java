package org.ubipri.prisec.mqtt.spi.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** What the embedded broker sends on a reader's down topic where it has dropped messages. No link frame starts alike. */
public final class OverflowNotice {
    private static final String START = "MISSED ";
    private static final int LONGEST = 4096;

    private OverflowNotice() {}

    public static byte[] encode(String filter) {
        return (START + filter).getBytes(UTF_8);
    }

    /** The filter as it was subscribed, or null if this is no notice. */
    public static @Nullable String filterIn(byte[] payload) {
        if (payload.length <= START.length() || payload.length > LONGEST || payload[0] != START.charAt(0)) {
            return null;
        }
        String text = new String(payload, UTF_8);
        return text.startsWith(START) ? text.substring(START.length()) : null;
    }
}
