package org.ubipri.prisec.cli.relay;

import static java.util.Objects.requireNonNullElse;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.cli.options.BrokerOptions;
import org.ubipri.prisec.cli.options.DeviceOptions;
import org.ubipri.prisec.cli.options.ExitStatus;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.spi.text.Fields;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "relay",
        description = "Decrypts messages for a trusted local broker, and encrypts those published there. End-to-end"
                + " protection ends at the relay.")
public final class RelayCommand implements Callable<Integer> {
    @Mixin
    private DeviceOptions device;

    @Option(
            names = "--topic",
            paramLabel = "FILTER",
            description = "Decrypts matching messages from --url, and publishes them on --plain. Repeatable.")
    private List<String> opened = new ArrayList<>();

    @Option(
            names = "--seal",
            paramLabel = "FILTER",
            description = "Encrypts matching messages from --plain, and publishes them on --url. Repeatable.")
    private List<String> sealed = new ArrayList<>();

    @Option(
            names = "--session",
            paramLabel = "NAME",
            description = "Names a persistent session at --url, which keeps messages while the relay is stopped.")
    private @Nullable String session;

    @Option(
            names = "--will-topic",
            paramLabel = "TOPIC",
            description = "Retains the relay's status on this topic at both brokers. Needs a state channel.")
    private @Nullable String willTopic;

    @Option(
            names = "--will-message",
            paramLabel = "TEXT",
            description = "The status when the relay has stopped. Default: offline.")
    private @Nullable String willMessage;

    @Option(
            names = "--online-message",
            paramLabel = "TEXT",
            description = "The status while the relay runs. Default: online.")
    private @Nullable String onlineMessage;

    @Option(
            names = "--online-from-plain",
            description = "Takes --will-topic for the status of a program on --plain, and copies it while that broker"
                    + " is reachable.")
    private boolean onlineFromPlain;

    @Option(names = "--plain", required = true, paramLabel = "URL", description = "The trusted local broker.")
    private String plainUrl;

    @Option(names = "--plain-user", paramLabel = "NAME", description = "The user name for --plain.")
    private @Nullable String plainUser;

    @Option(
            names = "--plain-password-file",
            paramLabel = "FILE",
            description = "A file with the password. Or set PRISEC_PLAIN_PASSWORD.")
    private @Nullable Path plainPasswordFile;

    @Option(names = "--plain-ca", paramLabel = "FILE", description = "The CA that signed the certificate of --plain.")
    private @Nullable Path plainCa;

    @Option(names = "--plain-cert", paramLabel = "FILE", description = "A client certificate for --plain, in PEM.")
    private @Nullable Path plainCertificate;

    @Option(names = "--plain-key", paramLabel = "FILE", description = "The client certificate's private key.")
    private @Nullable Path plainKey;

    @Option(
            names = "--plain-mqtt-version",
            paramLabel = "VERSION",
            description = "3.1.1 or 5. Default: 5, or 3.1.1 if the broker lacks it.")
    private @Nullable String plainVersion;

    @Option(names = "--plain-client-id", paramLabel = "ID", description = "The client id for --plain. Default: random.")
    private @Nullable String plainClientId;

    @Option(
            names = "--plain-keep-alive",
            paramLabel = "SECONDS",
            description = "The keep-alive for --plain. Default: 30.")
    private @Nullable Integer plainKeepAlive;

    @Spec
    private CommandSpec spec;

    @Override
    public Integer call() throws InterruptedException {
        if (opened.isEmpty() && sealed.isEmpty()) {
            throw new InvalidInputException("there is nothing to relay; add --topic FILTER, --seal FILTER or both");
        }
        BrokerOptions plain = new BrokerOptions(
                "plain",
                plainUser,
                plainPasswordFile,
                plainCa,
                plainCertificate,
                plainKey,
                plainVersion,
                plainClientId,
                false,
                plainKeepAlive);
        Filters toSeal = Fields.at("--seal", () -> Filters.parse(sealed));
        RelayPlan plan = new RelayPlan(
                Fields.at("--topic", () -> Filters.parse(opened)),
                toSeal,
                device.mqtt(rejection -> {}, session),
                plain.applyTo(Fields.at("--plain", () -> BrokerAddress.parse(plainUrl)), true),
                plain.login(),
                plain.connectOptions(),
                availability(toSeal));
        PrintWriter err = spec.commandLine().getErr();
        try (Relay relay = Relay.start(plan, device.credentials(), err::println)) {
            Runtime.getRuntime().addShutdownHook(new Thread(relay::close, "prisec-stop"));
            relay.follow();
        }
        return ExitStatus.SUCCESS;
    }

    private @Nullable Availability availability(Filters toSeal) {
        String topic = willTopic;
        if (topic == null && (willMessage != null || onlineMessage != null)) {
            throw new InvalidInputException("--will-message and --online-message need a topic; add --will-topic TOPIC");
        }
        if (onlineFromPlain && (topic == null || !toSeal.match(topic) || onlineMessage != null)) {
            throw new InvalidInputException(
                    "--online-from-plain",
                    "it copies a status; give a --will-topic that a --seal filter matches, and no --online-message");
        }
        return topic == null
                ? null
                : Fields.at(
                        "--will-topic",
                        () -> Availability.of(
                                topic,
                                requireNonNullElse(willMessage, "offline"),
                                onlineFromPlain ? null : requireNonNullElse(onlineMessage, "online")));
    }
}
