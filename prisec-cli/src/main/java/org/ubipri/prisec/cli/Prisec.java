package org.ubipri.prisec.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.cli.demo.DemoCommand;
import org.ubipri.prisec.cli.device.EnrolCommand;
import org.ubipri.prisec.cli.device.PublishCommand;
import org.ubipri.prisec.cli.device.SubscribeCommand;
import org.ubipri.prisec.cli.doctor.DoctorCommand;
import org.ubipri.prisec.cli.options.ExitStatus;
import org.ubipri.prisec.cli.relay.RelayCommand;
import org.ubipri.prisec.cli.rest.ApplyCommand;
import org.ubipri.prisec.cli.rest.BackupCommand;
import org.ubipri.prisec.cli.rest.ExportCommand;
import org.ubipri.prisec.cli.selection.BenchCommand;
import org.ubipri.prisec.cli.selection.CipherCommand;
import org.ubipri.prisec.cli.selection.SelectCommand;
import org.ubipri.prisec.cli.selection.SelftestCommand;
import org.ubipri.prisec.cli.selection.TableCommand;
import org.ubipri.prisec.cli.serve.AcceptCommand;
import org.ubipri.prisec.cli.serve.RestoreCommand;
import org.ubipri.prisec.cli.serve.RotateCommand;
import org.ubipri.prisec.cli.serve.ServeCommand;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.suite.Suite;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The entry point. */
@Command(
        name = "prisec",
        description = "Chooses ciphers, hands out keys, and seals MQTT and CoAP payloads end to end.",
        mixinStandardHelpOptions = true,
        versionProvider = Prisec.Version.class,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        usageHelpAutoWidth = true)
public final class Prisec {
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            ServeCommand.class,
            DoctorCommand.class,
            ApplyCommand.class,
            ExportCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            AcceptCommand.class,
            RotateCommand.class,
            EnrolCommand.class,
            PublishCommand.class,
            SubscribeCommand.class,
            RelayCommand.class,
            SelectCommand.class,
            TableCommand.class,
            CipherCommand.class,
            BenchCommand.class,
            SelftestCommand.class,
            CompletionCommand.class,
            CommandLine.HelpCommand.class);

    private Prisec() {}

    /** The entry point of {@code prisec-client.jar}, whose class path lacks the other commands' libraries. */
    public static final class DeviceMain {
        private DeviceMain() {}

        public static void main(String[] arguments) {
            run(
                    List.of(EnrolCommand.class, PublishCommand.class, SubscribeCommand.class, RelayCommand.class),
                    arguments);
        }
    }

    public static void main(String[] arguments) {
        run(COMMANDS, arguments);
    }

    private static void run(List<Class<?>> commands, String[] arguments) {
        // A gateway has one certificate for all its names, and Java ends a handshake that names home_gateway_1.
        System.getProperties().putIfAbsent("jdk.tls.server.disableExtensions", "server_name");
        // The client library logs through java.util.logging, whose records would take two lines and name a class.
        System.getProperties().putIfAbsent("java.util.logging.SimpleFormatter.format", "prisec: %5$s%n");
        CommandLine command = commandLine(commands, arguments)
                .setOut(new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true))
                .setErr(new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true));
        try {
            System.exit(command.execute(arguments));
        } catch (OutOfMemoryError e) {
            command.getErr().println("prisec: out of memory; check the files' sizes, or raise -Xmx in JAVA_OPTS");
            System.exit(ExitStatus.FAILURE);
        }
    }

    static CommandLine commandLine() {
        return commandLine(COMMANDS);
    }

    /**
     * Holds only the command that the arguments name. Setting up the others would take time. Help and completion
     * need them all.
     */
    private static CommandLine commandLine(List<Class<?>> commands, String... arguments) {
        String name = arguments.length == 0 || List.of("help", "completion").contains(arguments[0]) ? "" : arguments[0];
        List<Class<?>> named = commands.stream()
                .filter(command -> command.getAnnotation(Command.class).name().equals(name))
                .toList();
        CommandLine root = new CommandLine(new Prisec());
        (named.isEmpty() ? commands : named).forEach(root::addSubcommand);
        return root
                // A message that starts with @ is a message, not a file of arguments.
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(AccessLevel.class, converter(AccessLevel::parse))
                .registerConverter(EnvironmentType.class, converter(EnvironmentType::parse))
                .registerConverter(Objective.class, converter(Objective::parse))
                .registerConverter(Suite.class, converter(Suite::parse))
                .setExecutionStrategy(Prisec::execute)
                .setParameterExceptionHandler(ExitStatus::onWrongUsage)
                .setExecutionExceptionHandler(ExitStatus::onFailure);
    }

    /** Beside -h, picocli ignores unknown arguments. Mosquitto's {@code -h HOST} would then pass for a success. */
    private static int execute(ParseResult parsed) {
        for (CommandLine command : parsed.asCommandLineList()) {
            if (!command.getUnmatchedArguments().isEmpty()) {
                throw new CommandLine.UnmatchedArgumentException(command, command.getUnmatchedArguments());
            }
        }
        return new CommandLine.RunLast().execute(parsed);
    }

    private static <T> CommandLine.ITypeConverter<T> converter(Function<String, T> parser) {
        return text -> {
            try {
                return parser.apply(text);
            } catch (InvalidInputException e) {
                throw new CommandLine.TypeConversionException(e.getMessage());
            }
        };
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Prisec.class.getPackage().getImplementationVersion();
            return new String[] {"prisec " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
