package org.ubipri.prisec.mqtt;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.spi.ThreadedClient;
import org.ubipri.prisec.mqtt.internal.PahoClient;
import org.ubipri.prisec.mqtt.internal.PahoTransport;
import org.ubipri.prisec.mqtt.spi.client.ClientSetup;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;
import org.ubipri.prisec.mqtt.spi.options.Login;
import org.ubipri.prisec.mqtt.spi.options.Will;
import org.ubipri.prisec.mqtt.spi.tls.Pem;
import org.ubipri.prisec.mqtt.spi.tls.Tls;
import org.ubipri.prisec.mqtt.spi.tls.TlsIdentity;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.Ids;

/** Settings of an MQTT client. Immutable: each {@code with} method returns a changed copy. */
public final class MqttOptions {
    final ClientOptions client;
    final @Nullable String session;
    final @Nullable Will will;
    final String prefix;
    final @Nullable Login login;
    final Tls tls;
    final boolean mqtt5;
    final int qos;
    final ConnectOptions connect;

    private MqttOptions(
            ClientOptions client,
            @Nullable String session,
            @Nullable Will will,
            String prefix,
            @Nullable Login login,
            Tls tls,
            boolean mqtt5,
            int qos,
            ConnectOptions connect) {
        this.client = client;
        this.session = session;
        this.will = will;
        this.prefix = prefix;
        this.login = login;
        this.tls = tls;
        this.mqtt5 = mqtt5;
        this.qos = qos;
        this.connect = connect;
    }

    /** MQTT 3.1.1 and a session for this run, with no will and no prefix, logged in with the device's id and MQTT password. */
    public static MqttOptions defaults() {
        return new MqttOptions(
                ClientOptions.defaults(), null, null, "", null, Tls.PLATFORM, false, 1, ConnectOptions.DEFAULT);
    }

    /** The settings that every transport has. */
    public MqttOptions withClient(ClientOptions newClient) {
        return new MqttOptions(requireNonNull(newClient), session, will, prefix, login, tls, mqtt5, qos, connect);
    }

    /**
     * Has the broker keep subscriptions, and their messages, while the client is away. The name has the form of a
     * device id and belongs to this device; one client at a time may use it.
     */
    public MqttOptions withPersistentSession(String name) {
        return new MqttOptions(client, Ids.check(name), will, prefix, login, tls, mqtt5, qos, connect);
    }

    /** Has the broker publish this, sealed and retained, if the client vanishes. The channel's kind must be state. */
    public MqttOptions withWill(String topic, byte[] payload) {
        return new MqttOptions(client, session, Will.checked(topic, payload), prefix, login, tls, mqtt5, qos, connect);
    }

    /**
     * For a broker behind a bridge that puts segments such as {@code house1/} before every topic, the link's too. The
     * application names and sees topics without them.
     */
    public MqttOptions withTopicPrefix(String newPrefix) {
        return new MqttOptions(
                client, session, will, ClientSetup.checkPrefix(newPrefix), login, tls, mqtt5, qos, connect);
    }

    /** An outside broker's own login, in place of the device's. */
    public MqttOptions withLogin(String user, String password) {
        return new MqttOptions(client, session, will, prefix, new Login(user, password), tls, mqtt5, qos, connect);
    }

    /** For TLS: trusts the certificates in this PEM text, such as a CA file's, in place of the platform's. */
    public MqttOptions withCertificateAuthority(String pem) {
        return new MqttOptions(client, session, will, prefix, login, tls.trusting(pem), mqtt5, qos, connect);
    }

    /**
     * For TLS: shows the broker this certificate. Both are PEM text, and may be the same text.
     *
     * @param certificatePem the certificate, and any between it and the CA
     * @param keyPem its private key in PKCS #8, PKCS #1 or SEC 1, with no passphrase
     * @throws InvalidInputException if the two do not match, or the certificate has expired
     */
    public MqttOptions withClientCertificate(String certificatePem, String keyPem) {
        TlsIdentity identity = TlsIdentity.of(
                Fields.at("certificate", () -> Pem.certificates(certificatePem)),
                Fields.at("key", () -> Pem.key(keyPem)));
        return new MqttOptions(client, session, will, prefix, login, tls.withIdentity(identity), mqtt5, qos, connect);
    }

    /** Speaks MQTT 5, which needs the dependency {@code org.eclipse.paho:org.eclipse.paho.mqttv5.client}. */
    public MqttOptions withMqtt5() {
        return new MqttOptions(client, session, will, prefix, login, tls, true, qos, connect);
    }

    /**
     * Publishes at QoS 0. A message then counts as delivered once it is written to the socket: nothing tells if the
     * broker refuses it or it is lost on the way. Requests for keys, subscriptions and the will stay at QoS 1.
     */
    public MqttOptions withQos0() {
        return new MqttOptions(client, session, will, prefix, login, tls, mqtt5, 0, connect);
    }

    /**
     * The MQTT client id, for a broker that allows a login only certain ones. Further connections add a hyphen and eight
     * random digits, or the name of the persistent session. One client at a time may use it.
     */
    public MqttOptions withClientId(String id) {
        return with(connect.withClientId(id));
    }

    /**
     * Does everything on one connection, for a broker that allows a login no more. Messages are then acknowledged
     * before their handlers have run, each reconnection is reported as a gap, and there can be no persistent session.
     */
    public MqttOptions withOneConnection() {
        return with(connect.withOneConnection(true));
    }

    /** How long a connection may be quiet, in whole seconds from 1 to 65,535. The default is 30 seconds. */
    public MqttOptions withKeepAlive(Duration interval) {
        return with(connect.withKeepAlive(interval.toMillis() / 1000));
    }

    private MqttOptions with(ConnectOptions newConnect) {
        return new MqttOptions(client, session, will, prefix, login, tls, mqtt5, qos, newConnect);
    }

    BrokerAddress address(String url) {
        return BrokerAddress.parse(url).secured(tls).speaking(mqtt5);
    }

    /** Makes a client on a connection that the application has made. */
    PrisecClient attach(PahoClient paho, Credentials credentials) {
        if (session != null || will != null || login != null || !tls.isPlatform() || qos == 0) {
            throw new InvalidInputException("a session, will, login, CA, certificate or QoS 0 is for a connection that"
                    + " PRISEC makes; leave it out here, or use PrisecMqtt.connect");
        }
        if (!connect.equals(ConnectOptions.DEFAULT)) {
            throw new InvalidInputException(
                    "a client id, a keep-alive or one connection is for a connection that PRISEC"
                            + " makes; set it in Paho, or use PrisecMqtt.connect");
        }
        return ThreadedClient.connect(
                credentials, client, new PahoTransport(paho, credentials.device(), prefix, client));
    }
}
