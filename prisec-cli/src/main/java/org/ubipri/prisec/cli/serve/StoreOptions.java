package org.ubipri.prisec.cli.serve;

import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.Origins;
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

    private final Origins origins = new Origins();

    @Nullable
    String database() {
        return database != null ? database : variable("PRISEC_DATABASE", "--database");
    }

    /** Null for the one in the data directory. */
    @Nullable
    Path masterKey(@Nullable Path given) {
        String file = given == null ? variable("PRISEC_MASTER_KEY", "--master-key") : null;
        return file == null ? given : Path.of(file);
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
