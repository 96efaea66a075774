package org.ubipri.prisec.cli.selection;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.cli.options.Units;
import org.ubipri.prisec.gateway.documents.Documents;
import org.ubipri.prisec.gateway.files.InputFiles;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Selection;
import org.ubipri.prisec.selection.SelectionRequest;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.selection.spi.SelectionFormat;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.text.Fields;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "select", description = "Chooses a suite for a device, and says why.")
public final class SelectCommand implements Runnable {
    @Option(
            names = "--profile",
            required = true,
            paramLabel = "ID|FILE",
            description = "A profile that 'prisec table' lists, a profile in JSON or YAML, or 'this' for this machine.")
    private String profile;

    @Option(
            names = "--level",
            required = true,
            paramLabel = "LEVEL",
            description = "BLOCKED, GUEST, BASIC, ADVANCED or ADMIN.")
    private AccessLevel level;

    @Option(
            names = "--environment",
            required = true,
            paramLabel = "TYPE",
            description = "PRIVATE, PUBLIC or RESTRICTED.")
    private EnvironmentType environmentType;

    @Option(
            names = "--implementation",
            paramLabel = "NAME",
            description = "The library that the device runs: c, java, java-fast, android or python.")
    private @Nullable String implementation;

    @Option(
            names = "--bytes",
            paramLabel = "N",
            converter = Units.Bytes.class,
            description = "The usual payload size, such as 64 or 1MiB. Default: one that suits the device.")
    private int bytes;

    @Option(
            names = "--objective",
            paramLabel = "OBJECTIVE",
            description = "energy, latency or memory. Default: energy on a battery, else latency.")
    private @Nullable Objective objective;

    @Option(
            names = "--battery",
            paramLabel = "PCT",
            converter = Units.Percent.class,
            description = "The charge left; 20 or less forces energy.")
    private @Nullable Integer battery;

    @Option(
            names = "--interval",
            paramLabel = "SECONDS",
            description = "The time between messages, to estimate battery life.")
    private @Nullable Integer intervalSeconds;

    @Mixin
    private PolicyOption policy;

    @Option(names = "--evidence", paramLabel = "FILE", description = "A CSV that 'prisec bench' wrote on the device.")
    private @Nullable Path evidence;

    @Option(names = "--json", description = "Prints the decision as JSON.")
    private boolean json;

    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        Selection selection = policy.selector().select(request());
        PrintWriter out = spec.commandLine().getOut();
        if (json) {
            out.println(selection.toJson());
        } else {
            new SelectionReport(out).print(Fields.of(SelectionFormat.write(selection)));
        }
    }

    private SelectionRequest request() {
        SelectionRequest request =
                SelectionRequest.of(profile(), level, environmentType).withBytes(bytes);
        if (objective != null) {
            request = request.withObjective(objective);
        }
        if (battery != null) {
            request = request.withBattery(battery);
        }
        if (intervalSeconds != null) {
            request = request.withInterval(Duration.ofSeconds(intervalSeconds));
        }
        return evidence == null ? request : request.withCalibration(InputFiles.parse(evidence, Calibration::parse));
    }

    private DeviceProfile profile() {
        DeviceProfile described = profile.equalsIgnoreCase("this")
                ? DeviceProfile.detect()
                : NameOrFile.read(profile, DeviceProfile::builtIn, text -> ProfileFormat.read(Documents.tree(text)));
        return implementation == null
                ? described
                : ProfileFormat.running(described, Implementation.parse(implementation));
    }
}
