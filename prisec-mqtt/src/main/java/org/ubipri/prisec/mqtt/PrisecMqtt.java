package org.ubipri.prisec.mqtt;

import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.spi.client.ClientSetup;

/** Makes clients that reach the gateway, and each other, through an MQTT broker. */
public final class PrisecMqtt {
    private PrisecMqtt() {}

    /** As {@link #connect(String, Credentials, MqttOptions)}, with the default options. */
    public static PrisecClient connect(String url, Credentials credentials) {
        return connect(url, credentials, MqttOptions.defaults());
    }

    /**
     * Returns once connected. From then on the client reconnects by itself.
     *
     * @param url {@code mqtt://host:port} or {@code ws://host:port/path}, or {@code mqtts://} or {@code wss://} for TLS;
     *     the usual port may be left out
     * @throws InvalidInputException if that is not the URL's form
     * @throws PrisecException if the broker cannot be reached, refuses the login, or the will cannot be sealed
     */
    public static PrisecClient connect(String url, Credentials credentials, MqttOptions options) {
        return new ClientSetup(
                        options.address(url),
                        options.login,
                        options.client,
                        options.prefix,
                        options.session,
                        options.will,
                        options.connect)
                .connect(credentials, options.qos)
                .client();
    }
}
