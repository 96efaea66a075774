package org.ubipri.prisec.mqtt.spi.client;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.CredentialSecrets;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.spi.ThreadedClient;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;
import org.ubipri.prisec.mqtt.spi.options.Login;
import org.ubipri.prisec.mqtt.spi.options.SendWindows;
import org.ubipri.prisec.mqtt.spi.options.Will;

/** All that it takes to connect a device, for the callers that also need the transport under its client. */
public record ClientSetup(
        BrokerAddress address,
        @Nullable Login login,
        ClientOptions client,
        String prefix,
        @Nullable String session,
        @Nullable Will will,
        ConnectOptions options) {
    public ClientSetup {
        if (session != null && options.oneConnection()) {
            throw new InvalidInputException("a persistent session needs a connection of its own, so that keys can pass"
                    + " the messages that wait for them; choose the session or one connection");
        }
    }

    public record Connected(ThreadedClient client, MqttTransport transport) {}

    /** With a clean session and the device's own login. */
    public ClientSetup(BrokerAddress address, ClientOptions client) {
        this(address, null, client, "", null, null, ConnectOptions.DEFAULT);
    }

    /** A prefix as it was typed, with or without its last slash. */
    public static String checkPrefix(String prefix) {
        return prefix.isEmpty() ? "" : Will.checkTopic(prefix.endsWith("/") ? prefix : prefix + "/");
    }

    public ClientSetup with(ClientOptions newClient) {
        return new ClientSetup(address, login, newClient, prefix, session, will, options);
    }

    public Connected connect(Credentials credentials) {
        return connect(credentials, 1);
    }

    /** {@code qos} is that of the application's publications. */
    public Connected connect(Credentials credentials, int qos) {
        Endpoint endpoint = new Endpoint(
                address,
                login != null
                        ? login
                        : new Login(
                                credentials.device(),
                                CredentialSecrets.of(credentials).mqttPassword()),
                client.timeout(),
                SendWindows.PACKETS,
                options);
        MqttTransport transport = new MqttTransport(
                new GatewayLink(
                        endpoint,
                        credentials.device(),
                        prefix,
                        login == null && address.security().identity() == null),
                session,
                qos);
        ThreadedClient connected = ThreadedClient.connect(credentials, client, transport);
        try {
            if (will != null) {
                transport.setWill(will);
            }
            return new Connected(connected, transport);
        } catch (RuntimeException e) {
            connected.close();
            throw e;
        }
    }
}
