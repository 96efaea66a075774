package org.ubipri.prisec.gateway.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import org.ubipri.prisec.gateway.storage.Restore;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "restore", description = "Brings a backup back into an empty data directory, and retires every key.")
final class RestoreCommand implements Runnable {
    @Parameters(paramLabel = "FILE", description = "What 'prisec backup' wrote.")
    private Path file;

    @Mixin
    private StoreOptions store;

    @Option(
            names = "--master-key",
            required = true,
            paramLabel = "FILE",
            description = "The one that the gateway had when the backup was taken.")
    private Path masterKey;

    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        Restore done = Restore.run(file, store.data, masterKey, store.database());
        PrintWriter out = spec.commandLine().getOut();
        out.println("Restored, with " + done.keysRetired() + " keys retired. Serve it with:");
        out.println(
                "  prisec serve --data " + forShell(store.data) + (store.database() == null ? "" : " --database URL")
                        + (done.masterKeyInData() ? "" : " --master-key " + forShell(masterKey)));
        out.println("The first token was not in the backup: unless PRISEC_ADMIN_TOKEN is set, serve makes a new one.");
        PrintWriter err = spec.commandLine().getErr();
        err.println("warning: everything is as it was at " + done.takenAt().truncatedTo(ChronoUnit.SECONDS)
                + ". Repeat each revocation made since: levels lowered or removed, and devices, credentials and"
                + " tokens deleted. Credentials issued since must be issued again.");
        if (!done.oscoreDevices().isEmpty()) {
            err.println("warning: these devices need new OSCORE contexts: " + String.join(", ", done.oscoreDevices()));
        }
    }

    static String forShell(Path path) {
        String text = path.toString();
        return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
