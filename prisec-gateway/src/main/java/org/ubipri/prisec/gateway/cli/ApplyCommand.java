package org.ubipri.prisec.gateway.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.remote.RemoteGateway;
import org.ubipri.prisec.gateway.storage.InputFiles;
import org.ubipri.prisec.internal.Fields;
import org.ubipri.prisec.internal.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "apply",
        description = "Sets up a site from one file, all or nothing. What the file leaves out is left as it is.")
final class ApplyCommand implements Runnable {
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

    @Option(names = "--dry-run", description = "Shows what would change, and changes nothing.")
    private boolean dryRun;

    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        if (cHeaders && credentialsDirectory == null) {
            throw new InvalidInputException("--c-headers", "add --credentials-dir DIR, to say where they go");
        }
        RemoteGateway gateway = target.gateway();
        String site = InputFiles.parse(file, text -> text);
        CredentialFiles files =
                credentialsDirectory == null || dryRun ? null : CredentialFiles.prepare(credentialsDirectory, cHeaders);
        if (files != null && files.finished() > 0) {
            spec.commandLine()
                    .getOut()
                    .println("Wrote " + files.finished() + " credentials that an interrupted run had left.");
        }
        Fields report = send(gateway, site);
        if (files != null) {
            files.write(report.value("credentials", issued -> (List<?>) issued), gateway);
        }
        print(report, spec.commandLine().getOut());
        warn(report, files, spec.commandLine().getErr());
    }

    private Fields send(RemoteGateway gateway, String site) {
        try {
            return Fields.of(
                    gateway.post("site?dryRun=" + dryRun + "&credentials=" + (credentialsDirectory != null), site));
        } catch (InvalidInputException e) {
            throw new InvalidInputException(Text.printable(file.toString()), e.getMessage() + " (nothing was changed)");
        }
    }

    private void print(Fields report, PrintWriter out) {
        List<List<String>> changes = report.objects("changes", this::describe);
        Columns columns = new Columns();
        changes.forEach(columns::add);
        columns.print(out, "");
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

    /** An older gateway reports neither of these. */
    private static void warn(Fields report, @Nullable CredentialFiles files, PrintWriter err) {
        listIn(report, "warnings").forEach(warning -> err.println("prisec: " + Text.printable(warning)));
        List<String> missing = files == null ? List.of() : files.missingOf(listIn(report, "hadCredentials"));
        if (!missing.isEmpty()) {
            err.println("prisec: " + missing.size() + " of these devices, such as " + missing.get(0)
                    + ", had credentials already and have no file in the directory. If they are lost, revoke them with"
                    + " DELETE /api/v1/devices/ID/credentials, and run this again");
        }
    }

    private static List<String> listIn(Fields report, String name) {
        return report.has(name) ? report.list(name, text -> text) : List.of();
    }

    private List<String> describe(Fields change) {
        String kind = change.text("kind");
        String id = change.text("id");
        return List.of(
                change.text("change").toLowerCase(Locale.ROOT),
                kind,
                kind.equals("credentials") && credentialsDirectory != null
                        ? CredentialFiles.fileOf(credentialsDirectory, id).toString()
                        : id,
                Text.printable(change.optional("detail", change::text).orElse("")));
    }
}
