package org.ubipri.prisec.cli.rest;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.HttpHost;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Host;

/**
 * A gateway's REST address.
 *
 * @param text as it was given, without {@code /api/v1}
 * @param prefix the path under which a proxy serves the gateway, or nothing
 */
record RestUrl(String text, HttpHost host, String prefix) {
    /** Not java.net.URI, which finds no host in names with an underscore, such as containers have. */
    private static final Pattern FORM = Pattern.compile(
            "(https?)://(\\[[^\\]/?@]*]|[^:/?#@\\[]+)(?::(\\d{1,5})?)?(/[^@?#]*)?", Pattern.CASE_INSENSITIVE);

    private static final int HIGHEST_PORT = 65_535;

    static RestUrl parse(String url) {
        String text = url.strip().replaceFirst("(/api/v1)?/*$", "");
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw malformed();
        }
        try {
            String prefix =
                    parts.group(4) == null ? "" : URI.create(parts.group(4)).toASCIIString();
            return new RestUrl(text, hostOf(parts), prefix);
        } catch (UnknownHostException e) {
            throw new InvalidInputException(
                    "--url", "its IPv6 address is malformed, or names no interface of this machine");
        } catch (InvalidInputException e) {
            throw e.at("--url");
        } catch (IllegalArgumentException e) {
            throw malformed();
        }
    }

    boolean isTls() {
        return host.getSchemeName().equals("https");
    }

    @Override
    public String toString() {
        return text;
    }

    private static HttpHost hostOf(Matcher parts) throws UnknownHostException {
        String scheme = parts.group(1).toLowerCase(Locale.ROOT);
        int port = parts.group(3) == null ? -1 : Integer.parseInt(parts.group(3));
        if (port > HIGHEST_PORT) {
            throw new InvalidInputException("there is no port " + port + "; use one from 1 to 65535");
        }
        String host = Host.normalize(parts.group(2));
        if (!host.startsWith("[")) {
            return new HttpHost(scheme, host, port);
        }
        InetAddress address = InetAddress.getByName(host);
        // HttpClient would write ::ffff:192.0.2.1 into the Host header without its brackets.
        String name = address instanceof Inet4Address ? address.getHostAddress() : Host.bare(host);
        // The zone is this machine's own matter, so the Host header and the certificate have none.
        return new HttpHost(scheme, address, name, port);
    }

    /** It leaves the URL out, because people put passwords in URLs. */
    private static InvalidInputException malformed() {
        return new InvalidInputException(
                "--url", "expected the gateway's REST address with no login or query, such as http://127.0.0.1:8080");
    }
}
