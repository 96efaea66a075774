package org.ubipri.prisec.cli.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.cli.options.Columns;
import org.ubipri.prisec.cli.options.ExitStatus;
import org.ubipri.prisec.gateway.files.InputFiles;
import org.ubipri.prisec.gateway.site.SiteFormat;
import org.ubipri.prisec.keys.spi.site.ProgressListener;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "apply",
        description = "Sets up a site from one file, all or nothing. Removed entries need --prune or --keep.")
public final class ApplyCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE", description = "A site in YAML or JSON, or devices in CSV.")
    private Path file;

    @Mixin
    private GatewayOption target;

    @Option(
            names = "--credentials-dir",
            paramLabel = "DIR",
            description = "Issues credentials to the file's devices that have none, and writes them to DIR/ID.json.")
    private @Nullable Path credentialsDirectory;

    @Option(names = "--c-headers", description = "Also writes each device's new credentials to DIR/ID.h, for prisec-c.")
    private boolean cHeaders;

    @Option(
            names = "--reissue-missing",
            description =
                    "Replaces the credentials of the file's devices that have no DIR/ID.json. The old ones stop working.")
    private boolean reissueMissing;

    @Option(names = "--dry-run", description = "Shows what would change, and changes nothing.")
    private boolean dryRun;

    @Option(
            names = "--prune",
            description = "Deletes the entries that have been removed from the file since it was last applied.")
    private boolean prune;

    @Option(names = "--keep", description = "Keeps those entries, and stops treating them as part of the file.")
    private boolean keep;

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "Identifies the file between runs. Default: its name field, or else its absolute path.")
    private @Nullable String name;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "yaml, json or csv. Default: csv for a FILE that ends in .csv or .tsv, else YAML or JSON.")
    private @Nullable String format;

    @Spec
    private CommandSpec spec;

    @Override
    public Integer call() {
        ProgressLine progress = ProgressLine.on(spec.commandLine().getErr());
        try (InterruptGuard guard = new InterruptGuard(progress, adviceIfUnknown())) {
            try (progress) {
                apply(progress, guard);
                return ExitStatus.SUCCESS;
            } catch (RuntimeException e) {
                // An interrupted process ends with the guard, so the failure is printed before that.
                return ExitStatus.onFailure(
                        e, spec.commandLine(), spec.commandLine().getParseResult());
            }
        }
    }

    private void checkOptions() {
        if (reissueMissing && (credentialsDirectory == null || !Files.isDirectory(credentialsDirectory))) {
            // In a misspelt directory, every device's file would be missing.
            throw new InvalidInputException(
                    "--reissue-missing", "give --credentials-dir the existing directory that holds the devices' files");
        }
        if (cHeaders && credentialsDirectory == null) {
            throw new InvalidInputException("--c-headers", "add --credentials-dir DIR, to say where they go");
        }
        if (prune && keep) {
            throw new InvalidInputException("--keep", "missing entries are either pruned or kept; give one of the two");
        }
    }

    private void apply(ProgressLine progress, InterruptGuard guard) {
        checkOptions();
        String query = query();
        RemoteGateway gateway = target.gateway();
        String site = InputFiles.parse(file, InputFiles.LARGEST_SITE_BYTES, text -> text);
        CredentialFiles files =
                credentialsDirectory == null || dryRun ? null : CredentialFiles.prepare(credentialsDirectory, cHeaders);
        if (files != null && files.finished() > 0) {
            spec.commandLine()
                    .getOut()
                    .println("Wrote " + files.finished() + " credentials that an interrupted run had left.");
        }
        Fields report = send(gateway, query, site, progress, guard);
        if (files != null) {
            files.write(report.value("credentials", issued -> (List<?>) issued), gateway, progress);
        }
        progress.close();
        print(report, spec.commandLine().getOut());
        warn(report, spec.commandLine().getErr());

        List<String> lost = credentialsDirectory == null
                ? List.of()
                : CredentialFiles.missingIn(credentialsDirectory, report.list("hadCredentials", id -> id));
        if (reissueMissing) {
            List<String> reissued = files == null ? lost : files.reissue(lost, gateway, progress, guard::isInterrupted);
            progress.close();
            printReissued(reissued, lost.size(), spec.commandLine().getOut());
        } else if (!lost.isEmpty()) {
            progress.say(lost.size() + " of these devices, such as " + lost.get(0)
                    + ", had credentials already and have no file in the directory. If they are lost, run this again"
                    + " with --reissue-missing to revoke them and issue new ones");
        }
        if (!report.objects("missing", entry -> entry).isEmpty()) {
            throw refuseMissing(report);
        }
    }

    private String query() {
        String given = format;
        SiteFormat chosen = given == null
                ? SiteFormat.ofFileName(file.toString())
                : Fields.at("--format", () -> SiteFormat.parse(given));
        Path path = file.toAbsolutePath().normalize();
        // A pipe's path tells nothing of what comes through it.
        boolean isKnownByPath =
                Files.isRegularFile(file) && !path.startsWith("/dev/stdin") && !path.startsWith("/dev/fd");
        return "format=" + chosen + "&dryRun=" + dryRun + "&credentials=" + (credentialsDirectory != null)
                + "&prune=" + prune + "&keep=" + keep
                + (isKnownByPath ? "&path=" + URLEncoder.encode(Text.printable(path.toString()), UTF_8) : "")
                + (name == null ? "" : "&name=" + URLEncoder.encode(name, UTF_8));
    }

    private Fields send(RemoteGateway gateway, String query, String site, ProgressLine progress, InterruptGuard guard) {
        String run = UUID.randomUUID().toString();
        // A dry run saves nothing, so an interrupt may end it at once.
        ProgressListener listener = dryRun ? progress : guard.sending(() -> cancel(gateway, run));
        try {
            Fields report = Fields.of(gateway.post("site?" + query + "&run=" + run, site, listener));
            if (!dryRun) {
                guard.committing();
            }
            return report;
        } catch (PrisecException e) {
            throw e.reason() == Reason.OUTCOME_UNKNOWN
                    ? new PrisecException(e.reason(), e.getMessage() + ". " + adviceIfUnknown(), e)
                    : e;
        } catch (RemoteGateway.MissingEntriesException e) {
            progress.close();
            throw refuseMissing(e.problem);
        } catch (InvalidInputException e) {
            throw new InvalidInputException(Text.printable(file.toString()), e.getMessage() + " (nothing was changed)");
        }
    }

    private static void cancel(RemoteGateway gateway, String run) {
        try {
            gateway.delete("site/runs/" + run);
        } catch (PrisecException | IllegalStateException e) {
            // The run may yet commit, so its answer must still be read. Its next line brings another try.
        }
    }

    private String adviceIfUnknown() {
        return dryRun
                ? "A dry run saves nothing"
                : "The file may have been saved; run this again"
                        + (credentialsDirectory == null ? "" : ", and if credentials were lost, add --reissue-missing");
    }

    private InvalidInputException refuseMissing(Fields answer) {
        List<List<String>> missing = answer.objects("missing", entry -> describe("missing", entry));
        Columns.print(spec.commandLine().getErr(), "", missing);
        return new InvalidInputException(
                Text.printable(file.toString()),
                "it lacks these entries, which it had when it was last applied, so nothing was changed;"
                        + " add --prune to remove them, or --keep to leave them and release them from the file");
    }

    private void print(Fields report, PrintWriter out) {
        List<List<String>> changes = report.objects("changes", change -> describe(change.text("change"), change));
        Columns.print(out, "", changes);
        out.println(changes.size() + (dryRun ? " would change, " : " changed, ") + report.text("unchanged")
                + " unchanged." + (dryRun ? " This was a dry run." : ""));
        String retired = report.text("keysRetired");
        String revoked = report.text("keysRevoked");
        if (!(retired.equals("0") && revoked.equals("0"))) {
            out.println("Keys: " + retired + " retired, " + revoked + " revoked.");
        }
        int lacking = report.list("withoutCredentials", id -> id).size();
        if (lacking > 0) {
            out.println(lacking + (lacking == 1 ? " device has" : " devices have")
                    + " no credentials yet; add --credentials-dir DIR to issue them.");
        }
    }

    private static void warn(Fields report, PrintWriter err) {
        report.list("warnings", text -> text).forEach(warning -> err.println("prisec: " + Text.printable(warning)));
        if (!report.has("name")) {
            err.println(
                    "prisec: the file has neither a name nor a lasting path, so entries that leave it will go unnoticed; add --name NAME");
        }
    }

    private void printReissued(List<String> devices, int lost, PrintWriter out) {
        devices.forEach(device -> out.println("reissued  credentials  " + device));
        out.println(devices.size() + " of " + lost + " missing credentials " + (dryRun ? "would be" : "were")
                + " reissued.");
    }

    private List<String> describe(String verb, Fields change) {
        String kind = change.text("kind");
        String id = change.text("id");
        return List.of(
                verb.toLowerCase(Locale.ROOT),
                kind,
                kind.equals("credentials") && credentialsDirectory != null
                        ? CredentialFiles.fileOf(credentialsDirectory, id).toString()
                        : id,
                Text.printable(change.optional("detail", change::text).orElse("")));
    }
}
