package org.ubipri.prisec.mqtt.spi.options;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.mqtt.spi.tls.Tls;
import org.ubipri.prisec.spi.text.Host;
import org.ubipri.prisec.spi.text.Text;

/**
 * Where a broker listens, and how to speak to it. An IPv6 host keeps its brackets.
 *
 * @param resource the path and query of a WebSocket, or null for MQTT without one. A query may hold a token, so it
 *     never prints
 */
public record BrokerAddress(
        String host, int port, boolean tls, @Nullable String resource, Tls security, boolean mqtt5) {
    private static final Pattern URL = Pattern.compile(
            "(?:mqtt|(ws))(s?)://(\\[[^\\]/?@]*\\]|[^:/?#@\\[]+)(?::(\\d{0,5}))?(/[^?#]*)?(\\?[^#]*)?(#.*)?",
            Pattern.CASE_INSENSITIVE);

    /** Where Paho looks too. Brokers either serve this path or take any. */
    private static final String USUAL_PATH = "/mqtt";

    public BrokerAddress(String host, int port, boolean tls) {
        this(host, port, tls, null, Tls.PLATFORM, false);
    }

    /** Whether its scheme is one that {@link #parse} takes. */
    public static boolean hasBrokerScheme(String url) {
        return Text.trim(url).matches("(?is)(mqtt|ws)s?:.*");
    }

    public static BrokerAddress parse(String url) {
        Matcher parts = URL.matcher(Text.trim(url));
        if (!parts.matches()) {
            throw malformed(url);
        }
        boolean webSocket = parts.group(1) != null;
        if (!webSocket && !url.substring(url.indexOf("//") + 2).matches("[^/?#]*/?\\s*")) {
            throw malformed(url);
        }
        boolean tls = !parts.group(2).isEmpty();
        String digits = parts.group(4);
        int port = digits == null || digits.isEmpty() ? usualPort(webSocket, tls) : Integer.parseInt(digits);
        if (port < 1 || port > 65_535) {
            throw new InvalidInputException(quote(url) + " has no such port; use one from 1 to 65535");
        }
        String resource = webSocket ? resource(parts.group(5), parts.group(6)) : null;
        return new BrokerAddress(Host.normalize(parts.group(3)), port, tls, resource, Tls.PLATFORM, false);
    }

    private static int usualPort(boolean webSocket, boolean tls) {
        if (webSocket) {
            return tls ? 443 : 80;
        }
        return tls ? 8883 : 1883;
    }

    /** What is escaped already stays as it is, since a signature may cover it. */
    private static String resource(@Nullable String path, @Nullable String query) {
        StringBuilder escaped = new StringBuilder();
        for (byte each : ((path == null ? USUAL_PATH : path) + (query == null ? "" : query)).getBytes(UTF_8)) {
            if (each > ' ' && each < 0x7f) {
                escaped.append((char) each);
            } else {
                escaped.append(String.format(Locale.ROOT, "%%%02X", each));
            }
        }
        return escaped.toString();
    }

    private static InvalidInputException malformed(String url) {
        if (url.contains("@")) {
            return new InvalidInputException(
                    "the broker's URL holds a login; give the user and password apart from it");
        }
        boolean bareIpv6 = url.matches("(?s)[^/]*//[0-9a-fA-F]*:[0-9a-fA-F]*:.*");
        return new InvalidInputException(quote(url) + " is not a broker's URL; "
                + (bareIpv6
                        ? "put an IPv6 address in brackets, as in mqtt://[::1]:1883"
                        : "write mqtt://HOST:PORT or ws://HOST:PORT/PATH, or mqtts:// or wss:// for TLS"));
    }

    private static String quote(String url) {
        return Text.quote(withoutQuery(url));
    }

    private static String withoutQuery(String text) {
        return text.replaceFirst("(?s)[?#].*", "");
    }

    /** Whoever names a CA or a client certificate expects TLS, so a clear connection is refused. */
    public BrokerAddress secured(Tls newSecurity) {
        if (!tls && !newSecurity.isPlatform()) {
            throw new InvalidInputException((newSecurity.identity() == null ? "a CA" : "a client certificate")
                    + " is given, but " + this + " is not TLS; write " + scheme(true) + " for it");
        }
        return new BrokerAddress(host, port, tls, resource, newSecurity, mqtt5);
    }

    public BrokerAddress speaking(boolean version5) {
        return new BrokerAddress(host, port, tls, resource, security, version5);
    }

    /** Reads a version as it was typed. */
    public static boolean isMqtt5(String version) {
        if (!version.trim().matches("(?i)v?(3\\.1\\.1|311|5|5\\.0)")) {
            throw new InvalidInputException("expected 3.1.1 or 5");
        }
        return version.contains("5");
    }

    public String version() {
        return mqtt5 ? "MQTT 5" : "MQTT 3.1.1";
    }

    /** For a WebSocket's Host header. A signed URL covers that header, so it is written as browsers send it. */
    public String authority() {
        return Host.withoutZone(host) + (port == usualPort(true, tls) ? "" : ":" + port);
    }

    /** This address's scheme, with or without TLS. */
    public String scheme(boolean secure) {
        return (resource == null ? "mqtt" : "ws") + (secure ? "s://" : "://");
    }

    @Override
    public String toString() {
        return scheme(tls) + host + ":" + port + (resource == null ? "" : withoutQuery(resource));
    }
}
