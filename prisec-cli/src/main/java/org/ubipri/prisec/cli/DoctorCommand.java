package org.ubipri.prisec.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.cli.doctor.Doctor;
import org.ubipri.prisec.cli.doctor.Finding;
import org.ubipri.prisec.gateway.Sizes;
import org.ubipri.prisec.mqtt.spi.connection.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.text.Fields;
import picocli.CommandLine.Command;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "doctor",
        description = "Tries an outside broker with the gateway's login, and says what to change.",
        defaultValueProvider = DoctorCommand.Variables.class)
final class DoctorCommand implements Callable<Integer>, Doctor.Listener {
    private static final int WINDOW = 16;
    private static final int LONGEST_TIMEOUT = 3600;

    @Spec
    private CommandSpec spec;

    @Option(names = "--broker", required = true, paramLabel = "URL", description = "The broker, as for serve.")
    private String url;

    @Option(names = "--broker-user", paramLabel = "NAME", description = "The gateway's login there.")
    private @Nullable String user;

    @Option(
            names = "--broker-password-file",
            paramLabel = "FILE",
            description = "Holds that login's password. Or set PRISEC_BROKER_PASSWORD.")
    private @Nullable Path passwordFile;

    @Option(names = "--broker-ca", paramLabel = "FILE", description = "The CA that its certificate is checked against.")
    private @Nullable Path authorities;

    @Option(names = "--broker-cert", paramLabel = "FILE", description = "A client certificate for it, in PEM.")
    private @Nullable Path certificate;

    @Option(names = "--broker-key", paramLabel = "FILE", description = "That certificate's private key.")
    private @Nullable Path key;

    @Option(names = "--broker-mqtt-version", paramLabel = "VERSION", description = "3.1.1 or 5. Default: 3.1.1.")
    private @Nullable String version;

    @Option(
            names = "--broker-client-id",
            paramLabel = "ID",
            description = "The start of the client ids. Default: random.")
    private @Nullable String clientId;

    @Option(names = "--broker-one-connection", description = "For a broker that allows a login only one connection.")
    private boolean oneConnection;

    @Option(names = "--broker-keep-alive", paramLabel = "SECONDS", description = "MQTT's keep-alive. Default: 30.")
    private @Nullable Integer keepAlive;

    @Option(names = "--payload", paramLabel = "SIZE", description = "The site's largest payload, such as 64KB or 16MB.")
    private @Nullable String payload;

    @Option(names = "--timeout", paramLabel = "SECONDS", description = "How long to wait for each answer. Default: 8.")
    private int timeout = 8;

    private int problems;
    private int warnings;

    /** The variables that serve reads for the same options. */
    static final class Variables implements IDefaultValueProvider {
        @Override
        public @Nullable String defaultValue(ArgSpec argument) {
            if (!(argument instanceof OptionSpec option)
                    || !option.longestName().startsWith("--broker")) {
                return null;
            }
            String value = System.getenv("PRISEC"
                    + option.longestName().substring(1).replace('-', '_').toUpperCase(Locale.ROOT));
            // Picocli would expand ${...}, and turn $$ into $.
            return value == null || value.isBlank() ? null : value.strip().replace("$", "$$");
        }
    }

    @Override
    public Integer call() {
        Integer payloadBytes = payload == null ? null : bytesOf(payload);
        Doctor doctor = new Doctor(endpoint(), this);
        Thread cleanUp = new Thread(doctor::stop);
        Runtime.getRuntime().addShutdownHook(cleanUp);
        boolean complete = doctor.examine(payloadBytes);

        PrintWriter out = spec.commandLine().getOut();
        out.println();
        if (!complete) {
            out.println("The other checks were left out. Mend the above, and run this again.");
        } else if (problems > 0) {
            out.println("Mend each problem above before PRISEC uses this broker.");
        } else {
            out.println("No problem was found" + (warnings > 0 ? ", but see each warning above." : "."));
        }
        return complete && problems == 0 ? Exit.SUCCESS : Exit.FAILURE;
    }

    @Override
    public void found(String check, Finding finding) {
        problems += finding.verdict() == Finding.Verdict.PROBLEM ? 1 : 0;
        warnings += finding.verdict() == Finding.Verdict.WARNING ? 1 : 0;
        spec.commandLine()
                .getOut()
                .printf("%-7s  %-20s  %s%n", finding.verdict().name().toLowerCase(Locale.ROOT), check, finding.text());
    }

    @Override
    public void notice(String text) {
        spec.commandLine().getErr().println(text);
    }

    private Endpoint endpoint() {
        if (timeout < 1 || timeout > LONGEST_TIMEOUT) {
            throw new InvalidInputException("--timeout", "expected from 1 to " + LONGEST_TIMEOUT + " seconds");
        }
        BrokerOptions options = new BrokerOptions(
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
        return new Endpoint(
                options.applyTo(BrokerAddress.parse(url), false),
                options.login(),
                Duration.ofSeconds(timeout),
                WINDOW,
                options.connectOptions());
    }

    private static int bytesOf(String size) {
        String expected = "expected a size up to 16MB, such as 500, 64KB or 8MB";
        return Fields.at("--payload", () -> (int) Sizes.parse(size, 1, Envelope.MAX_PAYLOAD_BYTES, expected));
    }
}
