package org.ubipri.prisec.gateway.storage.records;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StoredSuites;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.suite.Suite;

/** The part of {@link JdbcRecords} that holds readerships. */
final class JdbcReaderships {
    private final Sql sql;

    /** Finding these takes a pass over all of a channel's readers, so they are kept until they may have changed. */
    private final Map<String, List<Group>> groupsByChannel = new HashMap<>();

    /** As are these. */
    private final Map<String, Long> firstKeysForAll = new HashMap<>();

    /** The listeners that have the same suites, and when the first of them began. */
    private record Group(Set<Suite> suites, long since) {}

    JdbcReaderships(Sql sql) {
        this.sql = sql;
    }

    Optional<Readership> find(String channel, String device) {
        return sql.one(
                "SELECT * FROM readerships WHERE channel = ? AND device = ?",
                row -> new Readership(
                        channel,
                        device,
                        row.number("first_key_id"),
                        row.number("listening_since"),
                        StoredSuites.read(row.text("suites"))),
                channel,
                device);
    }

    void put(Readership readership) {
        beforeChanging(readership.channel(), readership.device());
        sql.upsert(
                "UPDATE readerships SET first_key_id = ?, listening_since = ?, suites = ? WHERE channel = ? AND device = ?",
                "INSERT INTO readerships (first_key_id, listening_since, suites, channel, device) VALUES (?, ?, ?, ?, ?)",
                readership.firstKeyId(),
                readership.listeningSince(),
                StoredSuites.write(readership.suites()),
                readership.channel(),
                readership.device());
        forgetGroupsIfLedBy(readership);
        firstKeysForAll.computeIfPresent(readership.channel(), (same, id) -> Math.max(id, readership.firstKeyId()));
    }

    void delete(String channel, String device) {
        beforeChanging(channel, device);
        if (firstKeysForAll.containsKey(channel)) {
            find(channel, device).ifPresent(leaving -> firstKeysForAll.remove(channel, leaving.firstKeyId()));
        }
        sql.update("DELETE FROM readerships WHERE channel = ? AND device = ?", channel, device);
    }

    void deleteAll(String channel) {
        sql.update("DELETE FROM readerships WHERE channel = ?", channel);
        groupsByChannel.remove(channel);
        firstKeysForAll.remove(channel);
    }

    long firstKeyForAll(String channel) {
        return firstKeysForAll.computeIfAbsent(
                channel, absent -> sql.number("SELECT MAX(first_key_id) FROM readerships WHERE channel = ?", channel));
    }

    Set<Set<Suite>> readerSuites(String channel) {
        return Set.copyOf(sql.list(
                "SELECT DISTINCT suites FROM readerships WHERE channel = ?",
                row -> StoredSuites.read(row.text("suites")),
                channel));
    }

    List<Set<Suite>> listenerSuites(String channel) {
        List<Group> groups = groupsByChannel.computeIfAbsent(
                channel,
                absent -> sql.list(
                        "SELECT suites, MIN(listening_since) AS since FROM readerships"
                                + " WHERE channel = ? AND listening_since <> ? GROUP BY suites ORDER BY since, suites",
                        row -> new Group(StoredSuites.read(row.text("suites")), row.number("since")),
                        channel,
                        Readership.NOT_LISTENING));
        return groups.stream().map(Group::suites).toList();
    }

    private void beforeChanging(String channel, String device) {
        if (groupsByChannel.containsKey(channel)) {
            find(channel, device).ifPresent(this::forgetGroupsIfLedBy);
        }
    }

    private void forgetGroupsIfLedBy(Readership reader) {
        boolean leads = reader.isListening()
                && groupsByChannel.getOrDefault(reader.channel(), List.of()).stream()
                        .noneMatch(group ->
                                group.suites().equals(reader.suites()) && group.since() < reader.listeningSince());
        if (leads) {
            groupsByChannel.remove(reader.channel());
        }
    }
}
