package org.ubipri.prisec.coap;

import java.net.InetSocketAddress;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.spi.ThreadedClient;

/** Connects a device to a PRISEC gateway over CoAP. */
public final class PrisecCoap {
    private PrisecCoap() {}

    /** As {@link #connect(String, Credentials, CoapOptions)}, with the default options. */
    public static PrisecClient connect(String url, Credentials credentials) {
        return connect(url, credentials, CoapOptions.defaults());
    }

    /**
     * Returns once the gateway has answered a ping. CoAP has no login, so the first publication or subscription is what
     * finds out whether the credentials are current.
     *
     * @param url {@code coap://host} or {@code coap://host:port}; the default port is 5683
     * @throws InvalidInputException if the URL is not of that form
     * @throws PrisecException if the gateway does not answer in time
     */
    public static PrisecClient connect(String url, Credentials credentials, CoapOptions options) {
        InetSocketAddress address = AddressChoice.among(GatewayUrl.resolve(url));
        return ThreadedClient.connect(credentials, options.client(), new CoapTransport(address, options));
    }
}
