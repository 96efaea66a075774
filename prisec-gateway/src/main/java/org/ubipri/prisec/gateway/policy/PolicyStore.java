package org.ubipri.prisec.gateway.policy;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Select;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.spi.PolicyFormat;

/** Keeps the policy's history, and reads the list of uploaded evidence. Version 0 is the default. */
@Component
final class PolicyStore {
    private static final Version DEFAULT = new Version(0, null, null, null, Policy.defaults());

    private final Database database;

    record Version(
            long number,
            @Nullable Instant savedAt,
            @Nullable String actor,
            @Nullable Long rollbackOf,
            Policy policy) {
        Resource describe() {
            return new Resource()
                    .with("version", number)
                    .with("savedAt", savedAt)
                    .with("actor", actor)
                    .with("rollbackOf", rollbackOf)
                    .with("policy", PolicyFormat.write(policy));
        }
    }

    PolicyStore(Database database) {
        this.database = database;
    }

    static Version numbered(Site site, long number) {
        return number == 0
                ? DEFAULT
                : Sql.of(site.records())
                        .one("SELECT * FROM policies WHERE version = ?", PolicyStore::read, number)
                        .orElseThrow(() -> SiteException.notFound("policy version", Long.toString(number)));
    }

    /** Saves an earlier version's policy as the newest, unless it is in force already. */
    static void rollBack(Site site, long number) {
        if (site.putPolicy(numbered(site, number).policy()) != Saved.UNCHANGED) {
            Sql.of(site.records())
                    .update(
                            "UPDATE policies SET rollback_of = ? WHERE version = ?",
                            number,
                            site.policy().version());
        }
    }

    List<Version> newestFirst(Page page) {
        Optional<Long> before = page.afterNumber();
        List<Version> versions = database.browse(sql -> new Select("SELECT * FROM policies")
                .where("version < ?", before)
                .first(page.toFetch(), "version DESC", sql, PolicyStore::read));
        if (before.orElse(1L) > 0) {
            versions.add(DEFAULT);
        }
        return versions;
    }

    /** The devices and profiles that have evidence. A cursor is a kind and an id, with a comma between. */
    List<Resource> evidenceSubjects(Page page) {
        return database.browse(sql -> new Select("SELECT kind, subject FROM calibrations")
                .and("kind || ',' || subject > ?", page.after())
                .first(
                        page.toFetch(),
                        "kind, subject",
                        sql,
                        row -> new Resource().with("kind", row.text("kind")).with("id", row.text("subject"))));
    }

    private static Version read(Row row) {
        return new Version(
                row.number("version"),
                row.time("saved_at"),
                row.text("actor"),
                row.orNull("rollback_of", row::number),
                Policy.parse(row.text("document")));
    }
}
