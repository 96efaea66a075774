package org.ubipri.prisec.gateway.storage.rollback;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.files.Shell;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeySource;

/** What a data directory knows of its database, kept outside it, and the errors for a database that is older. */
public final class HighWaterMark {
    public final MarkFile file;
    public final ChangeLog changes;

    private final String command;

    /** The URL and the master key are null for those in the data directory. */
    public HighWaterMark(DataDirectory data, @Nullable String url, @Nullable MasterKeySource masterKey) {
        file = new MarkFile(data.root());
        changes = new ChangeLog(data.root());
        command =
                "prisec accept-older-database --data " + Shell.quote(data.root().toString())
                        + (url == null ? "" : " --database " + (mayHoldPassword(url) ? "URL" : Shell.quote(url)))
                        + (masterKey == null ? "" : " " + masterKey.asOption());
    }

    OlderDatabaseException behind(boolean sameEpoch) {
        if (file.mark().equals(Mark.DAMAGED)) {
            return new OlderDatabaseException(
                    file.path() + " is damaged or missing, so the database may be older than what this"
                            + " gateway has acknowledged; accept the database safely with: " + command);
        }
        return new OlderDatabaseException("the database is older than what this gateway has acknowledged"
                + (sameEpoch ? "" : ", or has been restored, or is another site's")
                + ". Serving it could undo revocations and issue key ids twice; bring back the newer one, or accept this"
                + " one safely with: " + command);
    }

    OlderDatabaseException behindAnotherGateway() {
        return new OlderDatabaseException("the database is older than what another gateway has acknowledged; bring back"
                + " the newer one, or accept this one safely, first on that gateway if it still exists, with: "
                + command);
    }

    public OlderDatabaseException empty() {
        return new OlderDatabaseException("the database is empty or missing, and so older than what this gateway has"
                + " acknowledged; check --database, put the database back or restore a backup, or begin a new site"
                + " safely with: " + command + " --empty");
    }

    private static boolean mayHoldPassword(String url) {
        return url.matches("(?is).*(pass|pwd|@).*");
    }
}
