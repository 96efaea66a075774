package org.ubipri.prisec.cli.serve;

import java.io.PrintWriter;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyRotation;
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

    @Option(
            names = "--master-key",
            paramLabel = "FILE",
            description = "The current master key. Default: PRISEC_MASTER_KEY, or else DIR/master-key.")
    private @Nullable Path present;

    @Option(
            names = "--to",
            required = true,
            paramLabel = "FILE",
            description = "The new master key. Generated if the file is missing.")
    private Path next;

    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        long keys =
                store.naming(() -> MasterKeyRotation.run(store.data, store.database(), store.masterKey(present), next));
        PrintWriter out = spec.commandLine().getOut();
        out.println(keys + " keys are now wrapped under " + next + ".");
        out.println("Serve with --master-key " + next + ", or put that file in the old one's place.");
        out.println("Keep the old key for as long as you keep earlier backups, and take a new backup.");
    }
}
