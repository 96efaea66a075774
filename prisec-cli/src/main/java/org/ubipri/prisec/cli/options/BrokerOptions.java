package org.ubipri.prisec.cli.options;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.files.InputFiles;
import org.ubipri.prisec.gateway.files.PemFiles;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;
import org.ubipri.prisec.mqtt.spi.options.Login;
import org.ubipri.prisec.spi.text.Fields;

/**
 * How a command logs in at one broker. The password is not an option, since other users can list command lines.
 *
 * @param name is in the options' names, as in {@code --broker-user}, and in that of the password's variable
 */
public record BrokerOptions(
        String name,
        @Nullable String user,
        @Nullable Path passwordFile,
        @Nullable Path authorities,
        @Nullable Path certificate,
        @Nullable Path key,
        @Nullable String version,
        @Nullable String clientId,
        boolean oneConnection,
        @Nullable Integer keepAlive) {

    boolean anyGiven() {
        return oneConnection
                || Stream.of(user, passwordFile, authorities, certificate, key, version, clientId, keepAlive)
                        .anyMatch(Objects::nonNull);
    }

    public BrokerAddress applyTo(BrokerAddress address, boolean mqtt5ByDefault) {
        String asked = version;
        return address.secured(PemFiles.client(authorities, certificate, key))
                .speaking(
                        asked == null
                                ? mqtt5ByDefault
                                : Fields.at(option("mqtt-version"), () -> BrokerAddress.isMqtt5(asked)));
    }

    public ConnectOptions connectOptions() {
        String id = clientId;
        Integer seconds = keepAlive;
        ConnectOptions usual = ConnectOptions.DEFAULT.withOneConnection(oneConnection);
        ConnectOptions named = id == null ? usual : Fields.at(option("client-id"), () -> usual.withClientId(id));
        return seconds == null ? named : Fields.at(option("keep-alive"), () -> named.withKeepAlive(seconds));
    }

    @Nullable
    public Login login() {
        if (user == null && passwordFile != null) {
            throw new InvalidInputException(
                    option("password-file"), "the password needs a user; add " + option("user"));
        }
        if (user == null) {
            return null;
        }
        return new Login(
                user,
                passwordFile == null
                        ? requireNonNullElse(System.getenv("PRISEC_" + name.toUpperCase(Locale.ROOT) + "_PASSWORD"), "")
                        : InputFiles.readSecret(passwordFile, "broker's password"));
    }

    private String option(String ending) {
        return "--" + name + "-" + ending;
    }
}
