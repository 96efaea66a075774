package org.ubipri.prisec.cli.device;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.cli.options.ExitStatus;
import org.ubipri.prisec.cli.selection.NameOrFile;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.gateway.files.InputFiles;
import org.ubipri.prisec.mqtt.enrolment.Enrolment;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "enrol", description = "Exchanges an enrolment code for this device's credentials.")
public final class EnrolCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "INVITATION",
            arity = "1..*",
            description = "The text of the QR code, or with --url the code alone. - reads it from standard input.")
    private List<String> words;

    @Option(
            names = "--credentials",
            required = true,
            paramLabel = "FILE",
            description = "Where to write them. A file that is there becomes FILE.old1.")
    private Path file;

    @Option(names = "--url", paramLabel = "URL", description = "For a code alone: the gateway's REST address.")
    private @Nullable String url;

    @Option(names = "--fingerprint", paramLabel = "HEX", description = "Trusts only the certificate with this SHA-256.")
    private @Nullable String fingerprint;

    @Option(names = "--ca", paramLabel = "FILE", description = "For https://: the CA that signed its certificate.")
    private @Nullable Path authorities;

    @Option(
            names = "--profile",
            paramLabel = "PROFILE",
            description = "A built-in profile or a JSON file to report. Default: what is detected on this machine.")
    private @Nullable String profile;

    @Option(names = "--calibration", paramLabel = "FILE", description = "Uploads the CSV that 'prisec bench' wrote.")
    private @Nullable Path calibration;

    @Spec
    private CommandSpec spec;

    @Override
    public Integer call() throws IOException {
        Enrolment enrolment = trusting(describing(invited()));
        String device;
        try (ReservedFile reserved = ReservedFile.at(file)) {
            String credentials = enrolment.enrol();
            device = Credentials.parse(credentials).device();
            reserved.fill(credentials);
        }
        spec.commandLine()
                .getOut()
                .println("Enrolled as " + device + ". The credentials are in " + Text.printable(file.toString()) + ".");
        return ExitStatus.SUCCESS;
    }

    /** A code that is typed with spaces and no quotes arrives as several words. */
    private Enrolment invited() throws IOException {
        String text = words.equals(List.of("-")) ? firstLine() : String.join(" ", words);
        if (url != null && text.contains("://")) {
            throw new InvalidInputException("--url", "an invitation has the gateway's address; leave the option out");
        }
        return url == null ? Enrolment.of(text) : Enrolment.of(url, text);
    }

    private static String firstLine() throws IOException {
        return Objects.requireNonNullElse(new BufferedReader(Text.reader(System.in)).readLine(), "");
    }

    private Enrolment describing(Enrolment plain) {
        Enrolment enrolment = profile == null
                ? plain
                : plain.withProfile(NameOrFile.read(profile, DeviceProfile::builtIn, DeviceProfile::parse));
        return calibration == null
                ? enrolment
                : enrolment.withCalibration(InputFiles.parse(calibration, Calibration::parse));
    }

    private Enrolment trusting(Enrolment plain) {
        String pin = fingerprint;
        Enrolment enrolment = pin == null ? plain : Fields.at("--fingerprint", () -> plain.withFingerprint(pin));
        return authorities == null ? enrolment : InputFiles.parse(authorities, enrolment::withCertificateAuthority);
    }
}
