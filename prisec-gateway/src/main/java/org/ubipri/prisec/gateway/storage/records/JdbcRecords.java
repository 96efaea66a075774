package org.ubipri.prisec.gateway.storage.records;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.engine.Engine;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.rollback.ChangeLog;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.OscoreRecords;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.keys.spi.store.ReplayRecords;
import org.ubipri.prisec.keys.spi.store.ReportRecords;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.suite.Suite;

/**
 * The records in SQL. Every cache of stored state belongs to this object, which is cheap to make. So it is thrown away
 * whenever the rows may have changed behind it, as when a write is rolled back.
 */
public final class JdbcRecords extends JdbcKeyRecords implements Sql.SqlTransaction {
    private final JdbcReplayRecords replays = new JdbcReplayRecords(sql);
    private @Nullable Long savedTime;

    private final Engine engine;
    private final List<Event> changes;

    /** Finding these takes a pass over all of a channel's readers, so they are kept until they may have changed. */
    private final Map<String, List<Group>> groupsByChannel = new HashMap<>();

    /** As are these. */
    private final Map<String, Long> firstKeysForAll = new HashMap<>();

    /** The listeners that have the same suites, and when the first of them began. */
    private record Group(Set<Suite> suites, long since) {}

    /** The changes to the site that it records are added to {@code changes}. */
    public JdbcRecords(Sql sql, MasterKey masterKey, Engine engine, List<Event> changes) {
        super(sql, masterKey);
        this.engine = engine;
        this.changes = changes;
    }

    @Override
    public Sql sql() {
        return sql;
    }

    @Override
    public void tellReplicas(Consumer<Store.Replica> news) {
        engine.notifyReplicas(sql, news);
    }

    @Override
    public ReportRecords reports() {
        return new JdbcReportRecords(sql);
    }

    @Override
    public OscoreRecords oscore() {
        return new JdbcOscoreRecords(sql, masterKey);
    }

    @Override
    public ReplayRecords replays() {
        return replays;
    }

    @Override
    public void record(Event event) {
        sql.update(
                "INSERT INTO events (happened_at, type, code, actor, device, channel, key_id, suite, detail)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                System.currentTimeMillis(),
                event.type(),
                event.code(),
                event.actor(),
                event.device(),
                event.channel(),
                event.keyId(),
                event.suite(),
                ChangeLog.shortened(event.detail()));
        if (event.type() == Event.Type.CHANGE) {
            changes.add(event);
        }
    }

    @Override
    public long savedTime() {
        if (savedTime == null) {
            savedTime = Counters.TIME.get(sql);
        }
        return savedTime;
    }

    @Override
    public void saveTime(long millis) {
        Counters.TIME.set(sql, millis);
        savedTime = millis;
    }

    @Override
    public void deleteChannel(String id) {
        channels.delete(id);
        sql.update("DELETE FROM readerships WHERE channel = ?", id);
        groupsByChannel.remove(id);
        firstKeysForAll.remove(id);
    }

    @Override
    public void deleteLink(LinkState link) {
        super.deleteLink(link);
        replays.forgetLink(link.number());
    }

    @Override
    public void deleteKey(long id) {
        super.deleteKey(id);
        replays.forgetKey(id);
        sql.update("DELETE FROM holders WHERE key_id = ?", id);
    }

    @Override
    public Optional<Long> holdingRun(long keyId, String reader) {
        return sql.optionalNumber("SELECT run FROM holders WHERE key_id = ? AND reader = ?", keyId, reader);
    }

    @Override
    public List<String> holdersOf(long keyId) {
        return sql.texts("SELECT reader FROM holders WHERE key_id = ? ORDER BY key_id, reader", keyId);
    }

    @Override
    public void addHolder(long keyId, String reader, long run) {
        sql.update("INSERT INTO holders (key_id, reader, run) VALUES (?, ?, ?)", keyId, reader, run);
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
                        row.suites("suites")),
                channel,
                device);
    }

    @Override
    public void putReadership(Readership readership) {
        beforeChangingReadership(readership.channel(), readership.device());
        sql.upsert(
                "UPDATE readerships SET first_key_id = ?, listening_since = ?, suites = ? WHERE channel = ? AND device = ?",
                "INSERT INTO readerships (first_key_id, listening_since, suites, channel, device) VALUES (?, ?, ?, ?, ?)",
                readership.firstKeyId(),
                readership.listeningSince(),
                Sql.numbersOf(readership.suites()),
                readership.channel(),
                readership.device());
        forgetGroupsIfLedBy(readership);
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
        List<Group> groups = groupsByChannel.computeIfAbsent(
                channel,
                absent -> sql.list(
                        "SELECT suites, MIN(listening_since) AS since FROM readerships"
                                + " WHERE channel = ? AND listening_since <> ? GROUP BY suites ORDER BY since, suites",
                        row -> new Group(row.suites("suites"), row.number("since")),
                        channel,
                        Readership.NOT_LISTENING));
        return groups.stream().map(Group::suites).toList();
    }

    private void beforeChangingReadership(String channel, String device) {
        if (groupsByChannel.containsKey(channel)) {
            readership(channel, device).ifPresent(this::forgetGroupsIfLedBy);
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
