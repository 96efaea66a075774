package org.ubipri.prisec.cli;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.coap.CoapOptions;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.files.InputFiles;
import org.ubipri.prisec.mqtt.spi.ClientSetup;
import org.ubipri.prisec.mqtt.spi.connection.BrokerAddress;
import org.ubipri.prisec.spi.topics.Ids;
import picocli.CommandLine.Option;

/** Says which device a command acts as, and how it reaches the gateway. */
final class DeviceOptions {
    @Option(
            names = "--credentials",
            required = true,
            paramLabel = "FILE",
            description = "The device's credentials, as the gateway issued them.")
    private Path credentialsFile;

    @Option(
            names = "--url",
            required = true,
            paramLabel = "URL",
            description =
                    "The broker as mqtt://HOST:PORT, mqtts://, ws:// or wss://, or the gateway as coap://HOST:PORT.")
    private String url;

    @Option(names = "--timeout", paramLabel = "SECONDS", description = "How long to wait for an answer. Default: 8.")
    private int timeoutSeconds = 8;

    @Option(names = "--broker-user", paramLabel = "NAME", description = "The login at an outside broker.")
    private @Nullable String brokerUser;

    @Option(
            names = "--broker-password-file",
            paramLabel = "FILE",
            description = "Holds that login's password. Or set PRISEC_BROKER_PASSWORD.")
    private @Nullable Path brokerPasswordFile;

    @Option(names = "--broker-ca", paramLabel = "FILE", description = "The CA that its certificate is checked against.")
    private @Nullable Path brokerCa;

    @Option(names = "--broker-cert", paramLabel = "FILE", description = "A client certificate for it, in PEM.")
    private @Nullable Path brokerCertificate;

    @Option(names = "--broker-key", paramLabel = "FILE", description = "That certificate's private key.")
    private @Nullable Path brokerKey;

    @Option(names = "--broker-mqtt-version", paramLabel = "VERSION", description = "3.1.1 or 5. Default: 3.1.1.")
    private @Nullable String version;

    @Option(
            names = "--broker-client-id",
            paramLabel = "ID",
            description = "The MQTT client id, and the start of further connections' ids. Default: random.")
    private @Nullable String clientId;

    @Option(names = "--broker-one-connection", description = "For a broker that allows a login only one connection.")
    private boolean oneConnection;

    @Option(names = "--broker-keep-alive", paramLabel = "SECONDS", description = "MQTT's keep-alive. Default: 30.")
    private @Nullable Integer keepAlive;

    @Option(
            names = "--topic-prefix",
            paramLabel = "PREFIX",
            description = "What a bridge puts before every topic at this broker, such as house1/.")
    private @Nullable String topicPrefix;

    Credentials credentials() {
        return InputFiles.parseBytes(credentialsFile, Credentials::read);
    }

    /** {@code session} names a persistent MQTT session. */
    PrisecClient connect(Consumer<Rejection> rejections, @Nullable String session) {
        Credentials credentials = credentials();
        if (BrokerAddress.hasBrokerScheme(url)) {
            return mqtt(rejections, session).connect(credentials).client();
        }
        if (!hasScheme("coap")) {
            throw new InvalidInputException(
                    "--url",
                    "expected mqtt://HOST:PORT, ws://HOST:PORT/PATH or coap://HOST:PORT, or mqtts:// or wss:// for TLS");
        }
        if (broker().anyGiven() || topicPrefix != null || session != null) {
            throw new InvalidInputException("CoAP has no broker, topic prefix or session; leave them out");
        }
        return PrisecCoap.connect(url, credentials, CoapOptions.defaults().withClient(clientOptions(rejections)));
    }

    /** For a URL that must name a broker. */
    ClientSetup mqtt(Consumer<Rejection> rejections, @Nullable String session) {
        return new ClientSetup(
                broker().applyTo(BrokerAddress.parse(url), false),
                broker().login(),
                clientOptions(rejections),
                ClientSetup.checkPrefix(Objects.requireNonNullElse(topicPrefix, "")),
                session == null ? null : Ids.check(session),
                null,
                broker().connectOptions());
    }

    private BrokerOptions broker() {
        return new BrokerOptions(
                "broker",
                brokerUser,
                brokerPasswordFile,
                brokerCa,
                brokerCertificate,
                brokerKey,
                version,
                clientId,
                oneConnection,
                keepAlive);
    }

    private ClientOptions clientOptions(Consumer<Rejection> rejections) {
        if (timeoutSeconds < 1) {
            throw new InvalidInputException("--timeout", "expected a number of seconds from 1");
        }
        return ClientOptions.defaults()
                .withTimeout(Duration.ofSeconds(timeoutSeconds))
                .withRejections(rejections);
    }

    private boolean hasScheme(String start) {
        return url.strip().toLowerCase(Locale.ROOT).startsWith(start);
    }
}
