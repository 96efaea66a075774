package org.ubipri.prisec.cli.serve;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.files.Shell;
import org.ubipri.prisec.gateway.recovery.Restore;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeySource;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "restore",
        description = "Restores a backup into an empty data directory, and retires every key.",
        footer = "%nThe master key must be named, and be the one that the gateway had when the backup was taken.")
public final class RestoreCommand implements Runnable {
    @Parameters(paramLabel = "FILE", description = "A file from 'prisec backup'.")
    private Path file;

    @Mixin
    private StoreOptions store;

    @Option(
            names = "--old-data",
            paramLabel = "DIR",
            description = "An old gateway's data directory, from which later revocations are repeated. Repeatable."
                    + " The directory that contains --master-key is read without this option.")
    private List<Path> oldData = new ArrayList<>();

    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        MasterKeySource masterKey = store.naming(
                () -> Optional.ofNullable(store.masterKey())
                        .orElseThrow(
                                () -> new InvalidInputException(
                                        "give the master key that the backup was taken under, with --master-key or --master-key-command")));
        Restore done = store.naming(() -> Restore.run(file, store.data, masterKey, store.database(), oldData));
        PrintWriter out = spec.commandLine().getOut();
        out.println("Restored, with " + done.recovery().keysRetired() + " keys retired. Serve it with:");
        out.println(
                "  prisec serve --data " + forShell(store.data) + (store.database() == null ? "" : " --database URL")
                        + (done.masterKeyInData() ? "" : " " + masterKey.asOption()));
        out.println("The first token was not in the backup: unless PRISEC_ADMIN_TOKEN is set, serve makes a new one.");
        RecoveryReport.print(done.recovery(), spec.commandLine());
        spec.commandLine()
                .getErr()
                .println("warning: " + unknownChanges(done)
                        + " Credentials issued since the backup must be issued again.");
    }

    private static String unknownChanges(Restore done) {
        Instant taken = done.takenAt().truncatedTo(ChronoUnit.SECONDS);
        return switch (done.knownChanges()) {
            case NONE ->
                "no old data directory (--old-data) says what changed after the backup of " + taken
                        + ". Repeat every revocation made since then before devices connect.";
            case SINCE_UPGRADE ->
                "the release that took the backup logged no changes, so this report lacks those made between " + taken
                        + " and the upgrade. Repeat every revocation from that time before devices connect.";
            case SINCE_BACKUP ->
                "changes made after " + taken + " through any other gateway are missing from this report."
                        + " Repeat their revocations before devices connect.";
        };
    }

    static String forShell(Path path) {
        return Shell.quote(path.toString());
    }
}
