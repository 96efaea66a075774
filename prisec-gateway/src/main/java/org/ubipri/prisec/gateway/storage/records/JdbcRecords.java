package org.ubipri.prisec.gateway.storage.records;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.engine.Engine;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.rollback.ChangeLog;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.OscoreRecords;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.keys.spi.store.ReplayRecords;
import org.ubipri.prisec.keys.spi.store.ReportRecords;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.suite.Suite;

/**
 * The records in SQL. Every cache of stored state belongs to this object, which is cheap to make. So it is thrown away
 * whenever the rows may have changed behind it, as when a write is rolled back.
 */
public final class JdbcRecords extends JdbcSiteRecords implements Sql.SqlTransaction {
    private final JdbcKeys keys = new JdbcKeys(sql, masterKey, channels);
    private final JdbcReaderships readerships = new JdbcReaderships(sql);
    private final JdbcReplayRecords replays = new JdbcReplayRecords(sql);
    private @Nullable Long savedTime;

    private final Engine engine;
    private final List<Event> changes;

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
        readerships.deleteAll(id);
    }

    @Override
    public void deleteLink(LinkState link) {
        super.deleteLink(link);
        replays.forgetLink(link.number());
    }

    @Override
    public long nextKeyId() {
        return keys.lastId() + 1;
    }

    @Override
    public void addKey(Key key, KeyMaterial material, RequestHeader createdFor) {
        keys.add(key, material, createdFor);
    }

    @Override
    public List<Key> keysChangedUnderLease(long now) {
        return keys.where("leases_end_by > ?", now);
    }

    @Override
    public void updateKey(Key key, long leasesEndBy) {
        keys.update(key, leasesEndBy);
    }

    @Override
    public void deleteKey(long id) {
        keys.delete(id);
        replays.forgetKey(id);
        sql.update("DELETE FROM holders WHERE key_id = ?", id);
    }

    @Override
    public Optional<Key> key(long id) {
        return keys.numbered(id);
    }

    @Override
    public LinkReply.UnusedIds unusedIdsAround(long id) {
        return new LinkReply.UnusedIds(
                nearestId("id < ? ORDER BY id DESC", id).map(below -> below + 1).orElse(0L),
                nearestId("id > ? ORDER BY id", id).map(above -> above - 1).orElse(Long.MAX_VALUE));
    }

    private Optional<Long> nearestId(String condition, long id) {
        return sql.one(
                "SELECT id FROM message_keys WHERE " + condition + " FETCH FIRST ROW ONLY",
                row -> row.number("id"),
                id);
    }

    @Override
    public KeyMaterial materialOf(Key key) {
        return keys.materialOf(key);
    }

    @Override
    public boolean hasKeyCreatedFor(RequestHeader request) {
        return sql.exists(
                "SELECT id FROM message_keys WHERE request_link = ? AND request_run = ? AND request_sequence = ?",
                request.deviceNumber(),
                request.run(),
                request.sequence());
    }

    @Override
    public List<Key> keysDue(long now, int limit) {
        return keys.where("due_at <= ? ORDER BY due_at FETCH FIRST ? ROWS ONLY", now, limit);
    }

    @Override
    public List<Key> unrevokedKeysOn(String channel) {
        return keys.where("channel = ? AND state <> 'REVOKED'", channel);
    }

    @Override
    public List<Key> unrevokedKeysOf(String writer, String channel) {
        // One state at a time, so that the writer's index fits better than the channel's.
        return Stream.of(Key.State.ACTIVE, Key.State.RETIRED)
                .flatMap(state ->
                        keys.where("writer = ? AND state = ? AND channel = ?", writer, state, channel).stream())
                .sorted(Comparator.comparingLong(Key::id))
                .toList();
    }

    @Override
    public List<Key> activeKeysOn(String channel) {
        return keys.where("channel = ? AND state = 'ACTIVE'", channel);
    }

    @Override
    public List<Key> activeKeysOf(String writer) {
        return keys.where("writer = ? AND state = 'ACTIVE'", writer);
    }

    @Override
    public List<Key> excessKeysOf(String writer, int allowed) {
        return keys.excessOf(writer, allowed);
    }

    @Override
    public List<Key> activeKeysHeldBy(String reader, String channel) {
        return keys.activeHeldBy(reader, channel);
    }

    @Override
    public Optional<Long> holdingRun(long keyId, String reader) {
        return sql.one(
                "SELECT run FROM holders WHERE key_id = ? AND reader = ?", row -> row.number("run"), keyId, reader);
    }

    @Override
    public List<String> holdersOf(long keyId) {
        return sql.list(
                "SELECT reader FROM holders WHERE key_id = ? ORDER BY key_id, reader",
                row -> row.text("reader"),
                keyId);
    }

    @Override
    public void addHolder(long keyId, String reader, long run) {
        sql.update("INSERT INTO holders (key_id, reader, run) VALUES (?, ?, ?)", keyId, reader, run);
    }

    @Override
    public Optional<Readership> readership(String channel, String device) {
        return readerships.find(channel, device);
    }

    @Override
    public void putReadership(Readership readership) {
        readerships.put(readership);
    }

    @Override
    public void deleteReadership(String channel, String device) {
        readerships.delete(channel, device);
    }

    @Override
    public long firstKeyForAllReaders(String channel) {
        return readerships.firstKeyForAll(channel);
    }

    @Override
    public Set<Set<Suite>> readerSuites(String channel) {
        return readerships.readerSuites(channel);
    }

    @Override
    public List<Set<Suite>> listenerSuites(String channel) {
        return readerships.listenerSuites(channel);
    }
}
