package org.ubipri.prisec.cli.serve;

import java.io.PrintWriter;
import org.ubipri.prisec.gateway.recovery.Recovery;
import picocli.CommandLine;

/** What {@code restore} and {@code accept-older-database} both have to tell. */
final class RecoveryReport {
    private RecoveryReport() {}

    static void print(Recovery done, CommandLine command) {
        PrintWriter out = command.getOut();
        done.revokedAgain().forEach(what -> out.println("Revoked again: " + what));
        if (!done.lostChanges().isEmpty()) {
            out.println(
                    "These changes were lost; repeat those that you still want. The audit trail lists them as CHANGE_LOST:");
            done.lostChanges().forEach(line -> out.println("  " + line));
        }
        if (!done.oscoreDevices().isEmpty()) {
            command.getErr()
                    .println("warning: these devices need new OSCORE contexts: "
                            + String.join(", ", done.oscoreDevices()));
        }
    }
}
