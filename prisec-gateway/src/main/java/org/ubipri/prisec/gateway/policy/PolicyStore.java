package org.ubipri.prisec.gateway.policy;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Select;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.spi.PolicyFormat;

/** Every version of the policy. Version 0 is the default, which nobody saved. */
final class PolicyStore {
    private static final Version DEFAULT = new Version(0, null, null, Policy.defaults());

    record Version(
            long number,
            @Nullable Instant savedAt,
            @Nullable String actor,
            Policy policy) {
        Resource describe() {
            return new Resource()
                    .with("version", number)
                    .with("savedAt", savedAt)
                    .with("actor", actor)
                    .with("policy", PolicyFormat.write(policy));
        }
    }

    private PolicyStore() {}

    static Version numbered(Site site, long number) {
        return number == 0
                ? DEFAULT
                : Sql.of(site.records())
                        .one("SELECT * FROM policies WHERE version = ?", PolicyStore::read, number)
                        .orElseThrow(() -> SiteException.notFound("policy version", Long.toString(number)));
    }

    static List<Version> newestFirst(Sql sql, Page page) {
        Optional<Long> before = page.afterNumber();
        List<Version> versions = new Select("SELECT * FROM policies")
                .where("version < ?", before)
                .first(page.toFetch(), "version DESC", sql, PolicyStore::read);
        if (before.orElse(1L) > 0) {
            versions.add(DEFAULT);
        }
        return versions;
    }

    private static Version read(Row row) {
        return new Version(
                row.number("version"), row.time("saved_at"), row.text("actor"), Policy.parse(row.text("document")));
    }
}
