package org.ubipri.prisec.gateway.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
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

    @Nullable
    String database() {
        return database != null ? database : variable("PRISEC_DATABASE");
    }

    /** As serve reads it. Picocli's own defaults would turn a password's $$ into $. */
    static @Nullable String variable(String name) {
        String value = System.getenv(name);
        return value == null || value.isBlank() ? null : value.strip();
    }
}
