package org.ubipri.prisec.gateway.storage.records;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries.Kind;
import org.ubipri.prisec.keys.spi.store.CountedListenerRecords;
import org.ubipri.prisec.keys.spi.store.ListenerType;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.suite.Suite;

/** Adds the channels' readers to the records of the keys. */
abstract class JdbcReaderships extends JdbcKeyRecords {
    /** Finding these takes a pass over all of a channel's readers, so they are kept until they may have changed. */
    private final Map<String, List<Group>> groupsByChannel = new HashMap<>();

    /** As are these. */
    private final Map<String, Long> firstKeysForAll = new HashMap<>();

    private final Map<String, Map<ListenerType, Integer>> typesByChannel = new HashMap<>();

    private final JdbcCountedListeners countedListeners;

    /** The listeners that have the same suites, and when the first of them began. */
    private record Group(Set<Suite> suites, long since) {}

    JdbcReaderships(Sql sql, MasterKey masterKey, Caches caches) {
        super(sql, masterKey, caches);
        countedListeners = new JdbcCountedListeners(sql, caches, this::changeReadersOf);
        caches.evictWith(Kind.READERS_OF_CHANNEL, channel -> {
            groupsByChannel.remove(channel);
            firstKeysForAll.remove(channel);
            typesByChannel.remove(channel);
        });
    }

    /** Runs a write that a lock on the channel's environment is enough for. */
    void changeReadersOf(String channel, Runnable write) {
        write.run();
    }

    @Override
    public void deleteChannel(String id) {
        channels.delete(id);
        sql.update("DELETE FROM readerships WHERE channel = ?", id);
        countedListeners.forgetChannel(id);
        caches.invalidateElsewhere(Kind.CHANNELS, "");
        caches.invalidate(Kind.READERS_OF_CHANNEL, id);
    }

    @Override
    public Optional<Readership> readership(String channel, String device) {
        return sql.one(
                "SELECT * FROM readerships WHERE channel = ? AND device = ?",
                row -> new Readership(
                        channel,
                        device,
                        row.number("first_key_id"),
                        row.number("listening_since"),
                        row.suites("suites"),
                        row.orNull("frame_bytes", column -> typeIn(row))),
                channel,
                device);
    }

    @Override
    public void putReadership(Readership readership) {
        ListenerType type = readership.listenerType();
        beforeChangingReadership(readership.channel(), readership.device());
        sql.upsert(
                "UPDATE readerships SET first_key_id = ?, listening_since = ?, suites = ?,"
                        + " frame_bytes = ?, verifies_signatures = ? WHERE channel = ? AND device = ?",
                "INSERT INTO readerships (first_key_id, listening_since, suites, frame_bytes,"
                        + " verifies_signatures, channel, device) VALUES (?, ?, ?, ?, ?, ?, ?)",
                readership.firstKeyId(),
                readership.listeningSince(),
                Sql.numbersOf(readership.suites()),
                type == null ? null : type.frameBytes(),
                type != null && type.verifiesSignatures(),
                readership.channel(),
                readership.device());
        forgetGroupsIfLedBy(readership);
        count(readership, 1);
        firstKeysForAll.computeIfPresent(readership.channel(), (same, id) -> Math.max(id, readership.firstKeyId()));
    }

    @Override
    public void deleteReadership(String channel, String device) {
        beforeChangingReadership(channel, device);
        if (firstKeysForAll.containsKey(channel)) {
            readership(channel, device).ifPresent(leaving -> firstKeysForAll.remove(channel, leaving.firstKeyId()));
        }
        sql.update("DELETE FROM readerships WHERE channel = ? AND device = ?", channel, device);
    }

    @Override
    public List<String> readersOf(String channel) {
        return sql.texts("SELECT device FROM readerships WHERE channel = ?", channel);
    }

    @Override
    public long firstKeyForAllReaders(String channel) {
        return firstKeysForAll.computeIfAbsent(
                channel, absent -> sql.number("SELECT MAX(first_key_id) FROM readerships WHERE channel = ?", channel));
    }

    @Override
    public Set<Set<Suite>> readerSuites(String channel) {
        return Set.copyOf(sql.list(
                "SELECT DISTINCT suites FROM readerships WHERE channel = ?", row -> row.suites("suites"), channel));
    }

    @Override
    public List<Set<Suite>> listenerSuites(String channel) {
        return groupsOf(channel).stream().map(Group::suites).toList();
    }

    @Override
    public Optional<String> firstListenerWith(String channel, Set<Suite> suites) {
        return sql.one(
                "SELECT device FROM readerships WHERE channel = ? AND suites = ? AND listening_since <> ?"
                        + " ORDER BY listening_since, device LIMIT 1",
                row -> row.text("device"),
                channel,
                Sql.numbersOf(suites),
                Readership.NOT_LISTENING);
    }

    @Override
    public CountedListenerRecords countedListeners() {
        return countedListeners;
    }

    @Override
    public Map<ListenerType, Integer> listenerTypes(String channel) {
        return Collections.unmodifiableMap(typesByChannel.computeIfAbsent(
                channel,
                absent -> new HashMap<>(sql.map(
                        "SELECT verifies_signatures, frame_bytes, COUNT(*) AS listeners FROM readerships"
                                + " WHERE channel = ? AND frame_bytes IS NOT NULL GROUP BY verifies_signatures, frame_bytes",
                        JdbcReaderships::typeIn,
                        row -> (int) row.number("listeners"),
                        channel))));
    }

    private List<Group> groupsOf(String channel) {
        return groupsByChannel.computeIfAbsent(
                channel,
                absent -> sql.list(
                        "SELECT suites, MIN(listening_since) AS since FROM readerships WHERE channel = ?"
                                + " AND listening_since <> ? GROUP BY suites ORDER BY since, suites",
                        row -> new Group(row.suites("suites"), row.number("since")),
                        channel,
                        Readership.NOT_LISTENING));
    }

    private static ListenerType typeIn(Row row) {
        return new ListenerType(row.flag("verifies_signatures"), (int) row.number("frame_bytes"));
    }

    private void beforeChangingReadership(String channel, String device) {
        caches.invalidateElsewhere(Kind.READERS_OF_CHANNEL, channel);
        if (groupsByChannel.containsKey(channel) || typesByChannel.containsKey(channel)) {
            readership(channel, device).ifPresent(before -> {
                forgetGroupsIfLedBy(before);
                count(before, -1);
            });
        }
    }

    private void count(Readership reader, int change) {
        Map<ListenerType, Integer> counts = typesByChannel.get(reader.channel());
        if (counts != null && reader.listenerType() != null) {
            counts.merge(reader.listenerType(), change, (had, added) -> had + added == 0 ? null : had + added);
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
