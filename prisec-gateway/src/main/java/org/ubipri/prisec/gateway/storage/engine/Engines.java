package org.ubipri.prisec.gateway.storage.engine;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.storage.DataDirectory;

/** Chooses the engine that {@code --database} names. */
public final class Engines {
    private Engines() {}

    /** The URL is never quoted, since it may hold a password. Null means H2 in the data directory. */
    public static Engine of(DataDirectory data, @Nullable String url) {
        if (url == null) {
            return H2.in(data);
        } else if (url.startsWith(H2.PREFIX)) {
            return H2.at(url);
        } else if (url.startsWith(Postgres.PREFIX)) {
            return new Postgres(url);
        }
        throw new InvalidInputException(
                "--database",
                "give a URL that starts with " + H2.PREFIX + "file: or, as jdbc:postgresql://HOST/NAME?user=USER, with "
                        + Postgres.PREFIX);
    }

    /** Whether other gateways can be using the database at this URL too. */
    public static boolean isShared(String url) {
        return url.startsWith(Postgres.PREFIX);
    }
}
