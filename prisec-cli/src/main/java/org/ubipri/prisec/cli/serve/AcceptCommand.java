package org.ubipri.prisec.cli.serve;

import org.ubipri.prisec.gateway.recovery.OlderDatabaseAcceptance;
import org.ubipri.prisec.gateway.recovery.Recovery;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "accept-older-database",
        description = "Lets a stopped gateway use a database that has lost its latest changes. Retires every key.")
public final class AcceptCommand implements Runnable {
    @Mixin
    private StoreOptions store;

    @Option(names = "--empty", description = "Begins a new site if the database is empty or missing.")
    private boolean empty;

    @Option(
            names = "--force",
            description = "Proceeds even if no loss is detected, as with an old copy of the whole data directory.")
    private boolean force;

    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        Recovery done = store.naming(
                () -> new OlderDatabaseAcceptance(store.data, store.database(), store.masterKey(), empty, force).run());
        spec.commandLine()
                .getOut()
                .println("Accepted, with " + done.keysRetired() + " keys retired. Start the gateway as before.");
        RecoveryReport.print(done, spec.commandLine());
        spec.commandLine()
                .getErr()
                .println(
                        "warning: only changes in this data directory's logs are known. Make the lost ones again, above"
                                + " all those that took access away. Credentials issued since must be issued again.");
    }
}
