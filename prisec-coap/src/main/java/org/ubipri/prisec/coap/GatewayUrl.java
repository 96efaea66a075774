package org.ubipri.prisec.coap;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.californium.core.coap.CoAP;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.text.Host;
import org.ubipri.prisec.spi.text.Text;

/** Reads a gateway's URL. Errors never repeat it whole, because people put passwords in URLs. */
final class GatewayUrl {
    /** Not java.net.URI, which finds no host in names with an underscore, such as containers have. */
    private static final Pattern FORM = Pattern.compile(
            "coap://(\\[[0-9a-f:.]+(?:%[\\w.-]+)?\\]|[\\p{L}\\p{M}\\p{N}_.-]+)(?::(\\d{1,9})?)?/?",
            Pattern.CASE_INSENSITIVE);

    private static final int HIGHEST_PORT = 65_535;

    private GatewayUrl() {}

    static List<InetSocketAddress> resolve(String url) {
        Matcher parts = FORM.matcher(url.trim());
        if (!parts.matches()) {
            throw new InvalidInputException("url", faultOf(url.trim()) + "; write it as coap://host:5683");
        }
        int port = parts.group(2) == null ? CoAP.DEFAULT_COAP_PORT : Integer.parseInt(parts.group(2));
        if (port < 1 || port > HIGHEST_PORT) {
            throw new InvalidInputException("url", "there is no port " + port + "; use one from 1 to 65535");
        }
        try {
            List<InetSocketAddress> addresses = new ArrayList<>();
            for (InetAddress host : InetAddress.getAllByName(Host.normalize(parts.group(1)))) {
                addresses.add(new InetSocketAddress(oneMachine(host), port));
            }
            return addresses;
        } catch (InvalidInputException e) {
            throw e.at("url");
        } catch (UnknownHostException e) {
            throw new PrisecException(
                    Reason.UNREACHABLE,
                    "The host " + Text.quote(parts.group(1)) + " is unknown; check its spelling and the network",
                    e);
        }
    }

    /** To other clients too, 0.0.0.0 and :: mean this machine. */
    private static InetAddress oneMachine(InetAddress host) throws UnknownHostException {
        if (host.isMulticastAddress()) {
            throw new InvalidInputException(
                    host.getHostAddress() + " is not one machine; name the gateway, such as 127.0.0.1");
        }
        return host.isAnyLocalAddress()
                ? InetAddress.getByName(host instanceof Inet6Address ? "::1" : "127.0.0.1")
                : host;
    }

    private static String faultOf(String url) {
        if (url.matches("(?is)coaps://.*")) {
            return "the gateway has no DTLS, as every message is sealed already";
        }
        if (!url.matches("(?is)coap://.*")) {
            return "it does not start with coap://";
        }
        if (url.contains("@")) {
            return "it has a login, which the credentials replace";
        }
        return url.matches("(?is)coap://[^/?#]+[/?#].+") ? "it has a path or a query" : "its host or port is malformed";
    }
}
