package org.ubipri.prisec.cli.doctor;

import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.cli.options.BrokerFlags;
import org.ubipri.prisec.cli.options.BrokerOptions;
import org.ubipri.prisec.cli.options.ExitStatus;
import org.ubipri.prisec.gateway.Sizes;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.text.Fields;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "doctor",
        description = "Tests whether an outside broker suits the gateway, and says what to change.",
        defaultValueProvider = DoctorCommand.Variables.class)
public final class DoctorCommand implements Callable<Integer> {
    private static final int WINDOW = 16;
    private static final int LONGEST_TIMEOUT = 3600;

    @Spec
    private CommandSpec spec;

    @Option(names = "--broker", required = true, paramLabel = "URL", description = "The broker, as for serve.")
    private String url;

    @Mixin
    private BrokerFlags broker;

    @Option(names = "--payload", paramLabel = "SIZE", description = "The site's largest payload, such as 64KB or 16MB.")
    private @Nullable String payload;

    @Option(names = "--timeout", paramLabel = "SECONDS", description = "How long to wait for each answer. Default: 8.")
    private int timeout = 8;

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
        CommandLine command = spec.commandLine();
        Doctor doctor = new Doctor(endpoint(), command.getOut(), command.getErr());
        Runtime.getRuntime().addShutdownHook(new Thread(doctor::stop));
        return doctor.examine(payloadBytes) ? ExitStatus.SUCCESS : ExitStatus.FAILURE;
    }

    private Endpoint endpoint() {
        if (timeout < 1 || timeout > LONGEST_TIMEOUT) {
            throw new InvalidInputException("--timeout", "expected from 1 to " + LONGEST_TIMEOUT + " seconds");
        }
        BrokerOptions options = broker.options();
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
