package org.ubipri.prisec.gateway.access;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.web.request.Page;

/** Finds devices by text and by where they stand. It is meant for a connection that holds up no key request. */
final class AccessStore {
    /** A device's own level hides its owner's. */
    private static final String DEVICES_IN_ENVIRONMENT = """
            SELECT d.id, d.owner, d.profile, p.level FROM presences p JOIN devices d ON d.id = p.subject
            WHERE p.environment = ? AND p.kind = 'DEVICE'
            UNION ALL
            SELECT d.id, d.owner, d.profile, p.level FROM presences p JOIN devices d ON d.owner = p.subject
            WHERE p.environment = ? AND p.kind = 'USER' AND NOT EXISTS (
                SELECT 1 FROM presences own
                WHERE own.environment = p.environment AND own.kind = 'DEVICE' AND own.subject = d.id)""";

    private final StringBuilder from;
    private final List<Object> values = new ArrayList<>();

    private AccessStore(String devices) {
        from = new StringBuilder(" FROM " + devices + " WHERE TRUE");
    }

    static AccessStore everywhere() {
        return new AccessStore("devices");
    }

    /** The devices that have a level there, even if it is BLOCKED. */
    static AccessStore in(String environment) {
        AccessStore search = new AccessStore("(" + DEVICES_IN_ENVIRONMENT + ") present");
        search.values.addAll(List.of(environment, environment));
        return search;
    }

    /** Keeps those with each word somewhere in their id, owner or profile, in any letter case. */
    void matching(String words) {
        for (String word : words.strip().toLowerCase(Locale.ROOT).split("\\s+", -1)) {
            from.append(" AND POSITION(? IN LOWER(id || ' ' || COALESCE(owner, '') || ' ' || profile)) > 0");
            values.add(word);
        }
    }

    /** Only within an environment. */
    void at(AccessLevel level) {
        from.append(" AND level = ?");
        values.add(level);
    }

    List<String> ids(Sql sql, Page page) {
        return sql.list(
                "SELECT id" + from + " AND id > ? ORDER BY id FETCH FIRST ? ROWS ONLY",
                row -> row.text("id"),
                Stream.concat(values.stream(), Stream.of(page.after(), page.toFetch()))
                        .toArray());
    }

    long count(Sql sql) {
        return sql.one("SELECT COUNT(*) AS n" + from, row -> row.number("n"), values.toArray())
                .orElseThrow();
    }

    /** Only within an environment. Every level is listed. */
    Map<String, Long> countByLevel(Sql sql) {
        Map<String, Long> counts = new LinkedHashMap<>();
        Stream.of(AccessLevel.values()).forEach(level -> counts.put(level.name(), 0L));
        sql.list(
                        "SELECT level, COUNT(*) AS n" + from + " GROUP BY level",
                        row -> Map.entry(row.text("level"), row.number("n")),
                        values.toArray())
                .forEach(count -> counts.put(count.getKey(), count.getValue()));
        return counts;
    }
}
