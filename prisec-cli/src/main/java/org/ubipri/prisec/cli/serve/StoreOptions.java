package org.ubipri.prisec.cli.serve;

import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.Origins;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyCommand;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeySource;
import picocli.CommandLine.Option;

/** Names the store of a gateway that is not running. */
final class StoreOptions {
    @Option(names = "--data", required = true, paramLabel = "DIR", description = "The gateway's data directory.")
    Path data;

    @Option(
            names = "--database",
            paramLabel = "JDBC-URL",
            description = "As for serve. Default: PRISEC_DATABASE, or else H2 in DIR.")
    private @Nullable String database;

    @Option(
            names = "--master-key",
            paramLabel = "FILE",
            description = "The master key. Default: PRISEC_MASTER_KEY, or else DIR/master-key.")
    private @Nullable Path masterKeyFile;

    @Option(
            names = "--master-key-command",
            paramLabel = "COMMAND",
            description = "A shell command that prints the master key. Default: PRISEC_MASTER_KEY_COMMAND.")
    private @Nullable String masterKeyCommand;

    private final Origins origins = new Origins();

    @Nullable
    String database() {
        return database != null ? database : variable("PRISEC_DATABASE", "--database");
    }

    /** Null for the one in the data directory. Either option wins over both variables. */
    @Nullable
    MasterKeySource masterKey() {
        if (masterKeyFile != null || masterKeyCommand != null) {
            return either("--master-key", masterKeyFile, masterKeyCommand);
        }
        String file = variable("PRISEC_MASTER_KEY", "--master-key");
        return either(
                "--master-key",
                file == null ? null : Path.of(file),
                variable("PRISEC_MASTER_KEY_COMMAND", "--master-key-command"));
    }

    /** What {@code option} or its twin that ends in {@code -command} gives, if either does. */
    static @Nullable MasterKeySource either(String option, @Nullable Path file, @Nullable String command) {
        if (command == null) {
            return file == null ? null : new MasterKeyFile(file);
        } else if (file != null) {
            throw new InvalidInputException(option + "-command", "the key is also given by " + option + "; keep one");
        }
        return new MasterKeyCommand(option + "-command", command);
    }

    /** So that an error about an option names the variable that stood in for it. */
    <T> T naming(Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            throw origins.named(e);
        }
    }

    /** As serve reads it. Picocli's own defaults would turn a password's $$ into $. */
    private @Nullable String variable(String name, String option) {
        String value = System.getenv(name);
        if (value == null || value.isBlank()) {
            return null;
        }
        origins.add(option, value.strip(), name);
        return value.strip();
    }
}
