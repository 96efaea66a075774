package org.ubipri.prisec.gateway.access;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Group;
import org.ubipri.prisec.keys.spi.site.Role;

/**
 * The devices that a channel's levels and lists admit, each with its {@link ClientState}. They are found in SQL, since
 * there may be 100,000.
 */
final class ChannelClients {
    private static final String STATE = """
            CASE WHEN MOD(l.abilities, 2) = 1 THEN 'READY'
            WHEN l.abilities IS NOT NULL THEN 'OLD_CLIENT'
            WHEN l.device IS NULL THEN CASE
                WHEN EXISTS (SELECT 1 FROM oscore_contexts o WHERE o.device = present.id) THEN 'OSCORE'
                ELSE 'NO_CREDENTIALS' END
            WHEN present.report_topic IS NOT NULL
                AND NOT EXISTS (SELECT 1 FROM holders h WHERE h.reader = present.id) THEN 'SEND_ONLY'
            ELSE 'NOT_ASKED' END""";

    private static final int SAMPLE_SIZE = 10;

    private final Sql sql;
    private final Channel channel;

    record Client(String device, ClientState state, List<Role> roles) {
        Resource toDocument() {
            return new Resource().with("device", device).with("state", state).with("roles", roles);
        }
    }

    ChannelClients(Sql sql, Channel channel) {
        this.sql = sql;
        this.channel = channel;
    }

    /** As the transaction has left them so far. */
    static ChannelClients within(Site site, Channel channel) {
        return new ChannelClients(Sql.of(site.records()), channel);
    }

    /** It has every state. */
    Map<ClientState, Long> countByState() {
        List<Object> values = new ArrayList<>();
        String query = "SELECT " + STATE + " AS client, COUNT(*) AS n" + admitted(values) + " GROUP BY client";
        Map<ClientState, Long> counts = new EnumMap<>(ClientState.class);
        Stream.of(ClientState.values()).forEach(state -> counts.put(state, 0L));
        counts.putAll(sql.map(query, ChannelClients::stateIn, row -> row.number("n"), values.toArray()));
        return counts;
    }

    /** In the order of their ids. */
    List<Client> first(int most, Set<ClientState> states, String afterId) {
        List<Object> values = new ArrayList<>();
        String query = "SELECT id, " + STATE + " AS client, " + admits(Role.WRITER, values) + " AS is_writer, "
                + admits(Role.READER, values) + " AS is_reader" + admitted(values)
                + " AND " + STATE + " IN " + literals(states.stream())
                + " AND id > ? ORDER BY id FETCH FIRST ? ROWS ONLY";
        values.addAll(List.of(afterId, most));
        return sql.list(query, ChannelClients::read, values.toArray());
    }

    /** A few devices that can probably write. It reads no further than it must, and leaves the verdict to the rules. */
    List<String> someWriters() {
        List<String> writers = new ArrayList<>();
        for (String match : List.of(
                "JOIN devices ON kind = 'DEVICE' AND id = subject",
                "JOIN devices ON kind = 'USER' AND owner = subject",
                "JOIN group_members ON kind = 'GROUP' AND group_id = subject JOIN devices ON owner = user_id")) {
            List<Object> values = new ArrayList<>(List.of(channel.environment()));
            String query =
                    "SELECT id FROM presences " + match + " WHERE environment = ? AND reviewed_level IS NOT NULL AND "
                            + admits(Role.WRITER, values)
                            + " AND (EXISTS (SELECT 1 FROM links WHERE device = devices.id)"
                            + " OR EXISTS (SELECT 1 FROM oscore_contexts WHERE device = devices.id))"
                            + " ORDER BY environment, kind, subject FETCH FIRST " + SAMPLE_SIZE + " ROWS ONLY";
            writers.addAll(sql.texts(query, values.toArray()));
        }
        return writers;
    }

    /** This and {@link #admits} add the values of their parameters to the list. */
    private String admitted(List<Object> values) {
        values.addAll(PresentDevices.valuesFor(channel.environment()));
        return " FROM " + PresentDevices.TABLE + " LEFT JOIN links l ON l.device = present.id"
                + " AND l.stage IN ('CURRENT', 'UNCONFIRMED') WHERE ("
                + admits(Role.WRITER, values) + " OR " + admits(Role.READER, values) + ")";
    }

    private String admits(Role role, List<Object> values) {
        String byLevel = "level IN "
                + literals(Stream.of(AccessLevel.values()).filter(level -> level.isAtLeast(channel.leastLevel(role))));
        Set<String> listed = channel.listed(role);
        if (listed == null) {
            return "(" + byLevel + ")";
        }
        values.addAll(Collections.nCopies(2, listed.toArray(String[]::new)));
        values.add(
                listed.stream().flatMap(entry -> Group.namedBy(entry).stream()).toArray(String[]::new));
        return "(" + byLevel + " AND (id = ANY(?) OR owner = ANY(?) OR EXISTS (SELECT 1 FROM group_members listed"
                + " WHERE listed.user_id = owner AND listed.group_id = ANY(?))))";
    }

    private static String literals(Stream<? extends Enum<?>> constants) {
        return constants.map(Enum::name).sorted().collect(Collectors.joining("', '", "('", "')"));
    }

    private static Client read(Row row) {
        List<Role> roles = Stream.of(Role.values())
                .filter(role -> row.flag(role == Role.WRITER ? "is_writer" : "is_reader"))
                .toList();
        return new Client(row.text("id"), stateIn(row), roles);
    }

    private static ClientState stateIn(Row row) {
        return ClientState.valueOf(row.text("client"));
    }
}
