package org.ubipri.prisec.cli.serve;

import java.io.PrintWriter;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.recovery.MasterKeyRotation;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeySource;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "rotate-master-key",
        description = "Re-encrypts a stopped gateway's stored keys under a new master key.")
public final class RotateCommand implements Runnable {
    @Mixin
    private StoreOptions store;

    @Option(names = "--to", paramLabel = "FILE", description = "The new master key. Generated if the file is missing.")
    private @Nullable Path nextFile;

    @Option(
            names = "--to-command",
            paramLabel = "COMMAND",
            description = "A shell command that prints the new master key, instead of --to.")
    private @Nullable String nextCommand;

    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        MasterKeySource next = StoreOptions.either("--to", nextFile, nextCommand);
        if (next == null) {
            throw new InvalidInputException("name the new master key, with --to FILE or --to-command COMMAND");
        }
        long keys = store.naming(() -> MasterKeyRotation.run(store.data, store.database(), store.masterKey(), next));
        PrintWriter out = spec.commandLine().getOut();
        out.println(keys + " keys are now wrapped under " + next.name() + ".");
        out.println(
                nextFile == null
                        ? "Serve with that command as --master-key-command, and move any file with the old key off this machine."
                        : "Serve with --master-key " + nextFile + ", or put that file in the old one's place.");
        out.println("Keep the old key for as long as you keep earlier backups, and take a new backup.");
    }
}
