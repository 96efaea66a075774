package org.ubipri.prisec.cli.options;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --broker-*} options, which serve, doctor and a device's commands share. */
public final class BrokerFlags {
    @Option(names = "--broker-user", paramLabel = "NAME", description = "The user name for an outside broker.")
    private @Nullable String user;

    @Option(
            names = "--broker-password-file",
            paramLabel = "FILE",
            description = "A file with the password. Or set PRISEC_BROKER_PASSWORD.")
    private @Nullable Path passwordFile;

    @Option(
            names = "--broker-ca",
            paramLabel = "FILE",
            description = "The CA that the broker's certificate is checked against.")
    private @Nullable Path authorities;

    @Option(names = "--broker-cert", paramLabel = "FILE", description = "A client certificate for the broker, in PEM.")
    private @Nullable Path certificate;

    @Option(names = "--broker-key", paramLabel = "FILE", description = "The client certificate's private key.")
    private @Nullable Path key;

    @Option(names = "--broker-mqtt-version", paramLabel = "VERSION", description = "3.1.1 or 5. Default: 3.1.1.")
    private @Nullable String version;

    @Option(
            names = "--broker-client-id",
            paramLabel = "ID",
            description = "The MQTT client id, which further connections use as a prefix. Default: random.")
    private @Nullable String clientId;

    @Option(names = "--broker-one-connection", description = "For a broker that allows a login only one connection.")
    private boolean oneConnection;

    @Option(
            names = "--broker-keep-alive",
            paramLabel = "SECONDS",
            converter = Units.Seconds.class,
            description = "MQTT's keep-alive. Default: 30.")
    private @Nullable Integer keepAlive;

    public BrokerOptions options() {
        return new BrokerOptions(
                "broker",
                user,
                passwordFile,
                authorities,
                certificate,
                key,
                version,
                clientId,
                oneConnection,
                keepAlive);
    }
}
