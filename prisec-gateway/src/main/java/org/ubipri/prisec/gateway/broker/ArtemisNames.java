package org.ubipri.prisec.gateway.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * The names that Artemis is given in place of a client's own. To Artemis, dots, stars, backslashes, quotes, {@code ::},
 * empty segments and some whole addresses have meanings. It sees only letters, digits, dashes and {@code _XX} escapes.
 */
final class ArtemisNames {
    private static final String ROOT = "t/";
    private static final String SHARE = "$share/";
    private static final String SHARED_QUEUE = "share=";
    private static final String EMPTY = "_";
    private static final HexFormat HEX = HexFormat.of();

    private ArtemisNames() {}

    static String topic(String topic) {
        return ROOT + eachSegment(topic, ArtemisNames::escape);
    }

    static String filter(String filter) {
        int groupEnd = filter.startsWith(SHARE) ? filter.indexOf('/', SHARE.length()) : -1;
        String group =
                groupEnd < 0 ? "" : SHARE + SHARED_QUEUE + escape(filter.substring(SHARE.length(), groupEnd)) + "/";
        return group
                + ROOT
                + eachSegment(
                        filter.substring(groupEnd + 1),
                        segment -> segment.equals("+") || segment.equals("#") ? segment : escape(segment));
    }

    /** The client's topic, from what {@link #topic} gave or the address that Artemis made of that. */
    static String original(String name) {
        return eachSegment(name.substring(ROOT.length()).replace('.', '/'), ArtemisNames::unescape);
    }

    /** Each device has client ids of its own, so it can neither take over nor inherit another's session. */
    static String clientId(String device, String clientId) {
        return queuesOf(device) + escape(clientId);
    }

    /** Whether the client's own id, within what {@link #clientId} gave, starts so. */
    static boolean clientIdStartsWith(String name, String start) {
        return name.startsWith(escape(start), name.indexOf('@') + 1);
    }

    /** How the names of the queues of a device's sessions start. */
    static String queuesOf(String device) {
        return escape(device) + "@";
    }

    static boolean isSharedQueue(String queue) {
        return queue.startsWith(SHARED_QUEUE);
    }

    private static String eachSegment(String topic, UnaryOperator<String> change) {
        return Arrays.stream(topic.split("/", -1)).map(change).collect(Collectors.joining("/"));
    }

    private static String escape(String text) {
        StringBuilder name = new StringBuilder();
        for (byte b : text.getBytes(UTF_8)) {
            if (b > 0 && (b == '-' || Character.isLetterOrDigit(b))) {
                name.append((char) b);
            } else {
                HEX.toHexDigits(name.append('_'), b);
            }
        }
        return name.isEmpty() ? EMPTY : name.toString();
    }

    private static String unescape(String name) {
        if (name.equals(EMPTY)) {
            return "";
        }
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        int i = 0;
        while (i < name.length()) {
            boolean escaped = name.charAt(i) == '_';
            text.write(escaped ? HexFormat.fromHexDigits(name, i + 1, i + 3) : name.charAt(i));
            i += escaped ? 3 : 1;
        }
        return text.toString(UTF_8);
    }
}
