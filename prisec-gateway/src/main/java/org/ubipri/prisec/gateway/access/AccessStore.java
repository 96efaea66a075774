package org.ubipri.prisec.gateway.access;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.sql.Select;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.keys.spi.site.Channel;

/** Searches and counts devices, on a connection that holds up no key request. */
@Component
final class AccessStore {
    private static final String IN_ENVIRONMENT = PresentDevices.TABLE + " WHERE TRUE";

    /** An OSCORE context counts as credentials, and a device may have both. */
    private static final String WITH_CREDENTIALS =
            "(SELECT device FROM links UNION SELECT device FROM oscore_contexts) known";

    private final Database database;

    /** {@code byLevel} lists every level, and is null outside an environment. */
    record Found(List<String> ids, long total, @Nullable Map<String, Long> byLevel) {}

    AccessStore(Database database) {
        this.database = database;
    }

    /**
     * @param level only within an environment
     * @param words each must be somewhere in a device's id, owner or profile, in any letter case
     */
    Found search(
            Optional<String> environment,
            Optional<AccessLevel> level,
            List<String> words,
            List<Select.Condition> byStatus,
            Page page) {
        String rows = (environment.isPresent() ? IN_ENVIRONMENT : "devices WHERE TRUE")
                + " AND POSITION(? IN LOWER(id || ' ' || COALESCE(owner, '') || ' ' || profile)) > 0"
                        .repeat(words.size())
                + (level.isPresent() ? " AND level = ?" : "")
                + byStatus.stream().map(filter -> " AND " + filter.text()).collect(Collectors.joining());
        List<Object> values = new ArrayList<>();
        environment.ifPresent(id -> values.addAll(PresentDevices.valuesFor(id)));
        words.forEach(word -> values.add(word.toLowerCase(Locale.ROOT)));
        level.ifPresent(values::add);
        byStatus.forEach(filter -> values.addAll(filter.values()));
        return database.browse(sql -> {
            List<String> ids = ids(sql, rows, values, page);
            if (environment.isEmpty()) {
                return new Found(ids, count(sql, rows, values.toArray()), null);
            }
            Map<String, Long> byLevel = new LinkedHashMap<>();
            Stream.of(AccessLevel.values()).forEach(each -> byLevel.put(each.name(), 0L));
            byLevel.putAll(sql.map(
                    "SELECT level, COUNT(*) AS n FROM " + rows + " GROUP BY level",
                    row -> row.text("level"),
                    row -> row.number("n"),
                    values.toArray()));
            return new Found(ids, byLevel.values().stream().reduce(0L, Long::sum), byLevel);
        });
    }

    /** The first devices after {@code afterId} that a level there can apply to, within its hours or not. */
    List<String> devicesAround(String environment, String afterId, int limit) {
        String hasLevel = "EXISTS (SELECT 1 FROM presences WHERE environment = ? AND kind = '%s' AND subject = %s)";
        String query = "SELECT id FROM devices WHERE id > ? AND (" + hasLevel.formatted("DEVICE", "id")
                + " OR " + hasLevel.formatted("USER", "owner")
                + " OR EXISTS (SELECT 1 FROM group_members WHERE user_id = owner AND "
                + hasLevel.formatted("GROUP", "group_id") + ")) ORDER BY id FETCH FIRST ? ROWS ONLY";
        return database.browse(sql -> sql.texts(query, afterId, environment, environment, environment, limit));
    }

    ChannelProofs proofsOf(Channel channel) {
        return database.browse(sql -> new ChannelProofs(sql, channel));
    }

    <T> T withClientsOf(Channel channel, Function<ChannelClients, T> question) {
        return database.browse(sql -> question.apply(new ChannelClients(sql, channel)));
    }

    Resource summary() {
        return database.browse(sql -> new Resource()
                .with("environments", count(sql, "environments"))
                .with("groups", count(sql, "user_groups"))
                .with("channels", count(sql, "channels"))
                .with("devices", count(sql, "devices"))
                .with("devicesWithCredentials", count(sql, WITH_CREDENTIALS))
                .with("activeKeys", count(sql, "message_keys WHERE state = 'ACTIVE'")));
    }

    private static List<String> ids(Sql sql, String rows, List<?> values, Page page) {
        return sql.texts(
                "SELECT id FROM " + rows + " AND id > ? ORDER BY id FETCH FIRST ? ROWS ONLY",
                Stream.concat(values.stream(), Stream.of(page.after(), page.toFetch()))
                        .toArray());
    }

    private static long count(Sql sql, String rows, Object... values) {
        return sql.number("SELECT COUNT(*) FROM " + rows, values);
    }
}
