package org.ubipri.prisec.gateway.environments;

import java.util.List;
import org.ubipri.prisec.gateway.storage.sql.Select;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;

/** Pages through the levels of an environment, which may have too many to load at once. */
final class LevelStore {
    private LevelStore() {}

    static List<Subject> subjectsIn(Site site, String environment, Presence.Kind kind, Page page) {
        return new Select("SELECT subject FROM presences")
                .and("environment = ?", environment)
                .and("kind = ?", kind)
                .and("subject > ?", page.after())
                .first(
                        page.toFetch(),
                        "environment, kind, subject",
                        Sql.of(site.records()),
                        row -> new Subject(kind, row.text("subject")));
    }
}
