package org.ubipri.prisec.cli.rest;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.files.PrivateFiles;
import org.ubipri.prisec.gateway.storage.backup.BackupFile;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.spi.text.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "backup", description = "Saves a running gateway's database, without its master key.")
public final class BackupCommand implements Runnable {
    @Parameters(
            paramLabel = "FILE",
            description = "Where to write it. An existing file is replaced only when the backup is complete.")
    private Path file;

    @Mixin
    private GatewayOption source;

    @Spec
    private CommandSpec spec;

    private long devices;

    @Override
    public void run() {
        // One slip of the tab key would otherwise put it in the master key's place.
        if (Files.exists(file) && !BackupFile.mayBeOne(file)) {
            throw new InvalidInputException(
                    Text.printable(file.toString()), "that exists and is not a backup; name a new file");
        }
        RemoteGateway gateway = source.gateway();
        PrivateFiles.replace(file, draft -> {
            gateway.download("backups", draft);
            devices = devicesIn(draft)
                    .orElseThrow(() -> new IllegalStateException(
                            "the backup did not arrive whole; see the gateway's log and try again"));
            // A gateway that has lost its database would otherwise cost the last copy at the next nightly backup.
            if (devices == 0 && devicesIn(file).orElse(0) > 0) {
                throw new InvalidInputException(
                        Text.printable(file.toString()),
                        "that backup has devices, and the gateway has none, so it is kept; restore it, or name a new file");
            }
        });
        spec.commandLine()
                .getOut()
                .println("Saved " + file + ", with " + Amounts.count(devices, "device")
                        + ". Restoring it needs the gateway's master key, which it does not hold.");
    }

    /** Empty unless it is a whole backup. */
    private static OptionalLong devicesIn(Path backup) {
        try {
            return OptionalLong.of(BackupFile.open(backup).devices());
        } catch (InvalidInputException e) {
            return OptionalLong.empty();
        }
    }
}
