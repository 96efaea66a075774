package org.ubipri.prisec.cli.options;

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
import org.ubipri.prisec.mqtt.spi.client.ClientSetup;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.spi.topics.Ids;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Says which device a command acts as, and how it reaches the gateway. */
public final class DeviceOptions {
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

    @Mixin
    private BrokerFlags broker;

    @Option(
            names = "--topic-prefix",
            paramLabel = "PREFIX",
            description = "The prefix that a bridge adds to every topic at this broker, such as house1/.")
    private @Nullable String topicPrefix;

    public Credentials credentials() {
        return InputFiles.parseBytes(credentialsFile, Credentials::read);
    }

    /** {@code session} names a persistent MQTT session. */
    public PrisecClient connect(Consumer<Rejection> rejections, @Nullable String session) {
        Credentials credentials = credentials();
        if (BrokerAddress.hasBrokerScheme(url)) {
            return mqtt(rejections, session).connect(credentials).client();
        }
        if (!url.strip().toLowerCase(Locale.ROOT).startsWith("coap")) {
            throw new InvalidInputException(
                    "--url",
                    "expected mqtt://HOST:PORT, ws://HOST:PORT/PATH or coap://HOST:PORT, or mqtts:// or wss:// for TLS");
        }
        if (broker.options().anyGiven() || topicPrefix != null || session != null) {
            throw new InvalidInputException("CoAP has no broker, topic prefix or session; leave them out");
        }
        return PrisecCoap.connect(url, credentials, CoapOptions.defaults().withClient(clientOptions(rejections)));
    }

    /** For a URL that must name a broker. */
    public ClientSetup mqtt(Consumer<Rejection> rejections, @Nullable String session) {
        BrokerOptions options = broker.options();
        return new ClientSetup(
                options.applyTo(BrokerAddress.parse(url), false),
                options.login(),
                clientOptions(rejections),
                ClientSetup.checkPrefix(Objects.requireNonNullElse(topicPrefix, "")),
                session == null ? null : Ids.check(session),
                null,
                options.connectOptions());
    }

    private ClientOptions clientOptions(Consumer<Rejection> rejections) {
        if (timeoutSeconds < 1) {
            throw new InvalidInputException("--timeout", "expected a number of seconds from 1");
        }
        return ClientOptions.defaults()
                .withTimeout(Duration.ofSeconds(timeoutSeconds))
                .withRejections(rejections);
    }
}
