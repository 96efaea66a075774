package org.ubipri.prisec.gateway.broker.artemis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.function.UnaryOperator;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.server.Queue;

/**
 * The names that Artemis is given in place of a client's own. To Artemis, dots, stars, backslashes, quotes, {@code ::},
 * empty segments and some whole addresses have meanings. It sees only letters, digits, dashes and {@code _XX} escapes.
 */
public final class ArtemisNames {
    /** The user name of the gateway's own connections. No device can have it. */
    public static final String GATEWAY = "$gateway";

    /** The one topic that Artemis is told of for every publication; see {@code Router}. */
    public static final SimpleString PUBLICATIONS = SimpleString.of("in");

    public static final SimpleString WILLS = SimpleString.of("will");

    private static final String ROOT = "t/";
    private static final SimpleString ROOT_ADDRESS = SimpleString.of("t.");
    private static final String SHARE = "$share/";
    private static final String SHARED_QUEUE = "share=";
    private static final String EMPTY = "_";
    private static final HexFormat HEX = HexFormat.of();

    private ArtemisNames() {}

    /** The form in which a topic matches the addresses of subscriptions. */
    public static String address(String topic) {
        return (ROOT + eachSegment(topic, ArtemisNames::escape)).replace('/', '.');
    }

    public static String filter(String filter) {
        int groupEnd = filter.startsWith(SHARE) ? filter.indexOf('/', SHARE.length()) : -1;
        String group =
                groupEnd < 0 ? "" : SHARE + SHARED_QUEUE + escape(filter.substring(SHARE.length(), groupEnd)) + "/";
        return group
                + ROOT
                + eachSegment(
                        filter.substring(groupEnd + 1),
                        segment -> segment.equals("+") || segment.equals("#") ? segment : escape(segment));
    }

    /** The client's topic or filter, from an address. */
    public static String original(String address) {
        return eachSegment(slashed(address).substring(ROOT.length()), ArtemisNames::unescape);
    }

    /** The client's filter, from what {@link #filter} gave. */
    public static String originalFilter(String name) {
        if (!name.startsWith(SHARE)) {
            return original(name);
        }
        String[] parts = name.substring((SHARE + SHARED_QUEUE).length()).split("/", 2);
        return SHARE + unescape(parts[0]) + "/" + original(parts[1]);
    }

    public static boolean isFilter(SimpleString address) {
        return address.startsWith(ROOT_ADDRESS);
    }

    /** The client's filter, without the group of a shared subscription. */
    public static String filterOf(Queue queue) {
        return original(queue.getAddress().toString());
    }

    /** As {@link #filter} gave it. */
    public static String subscriptionOf(Queue queue) {
        String group = isShared(queue) ? SHARE + clientIdOf(queue.getName()) + "/" : "";
        return group + slashed(queue.getAddress().toString());
    }

    /** The queue of a subscription that is not shared, from what {@link #clientId} and {@link #filter} gave. */
    public static String queue(String clientId, String filter) {
        return clientId + "." + filter.replace('/', '.').replace('+', '*');
    }

    public static boolean isQueueOf(String clientId, Queue queue) {
        return clientIdOf(queue.getName()).equals(clientId);
    }

    public static String clientIdOf(SimpleString queue) {
        return queue.toString().split("\\.", 2)[0];
    }

    public static boolean isShared(Queue queue) {
        return queue.getName().toString().startsWith(SHARED_QUEUE);
    }

    public static boolean isShared(String filter) {
        return filter.startsWith(SHARE);
    }

    /** Each device has client ids of its own, so it can neither take over nor inherit another's session. */
    public static String clientId(String device, String ownId) {
        return escape(device) + "@" + escape(ownId);
    }

    public static String deviceIn(String clientId) {
        return unescape(clientId.substring(0, clientId.indexOf('@')));
    }

    public static String ownIdIn(String clientId) {
        return unescape(clientId.substring(clientId.indexOf('@') + 1));
    }

    private static String slashed(String address) {
        return address.replace('.', '/').replace('*', '+');
    }

    private static String eachSegment(String topic, UnaryOperator<String> change) {
        String[] segments = topic.split("/", -1);
        Arrays.setAll(segments, i -> change.apply(segments[i]));
        return String.join("/", segments);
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
