package org.ubipri.prisec.gateway.storage.records;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.engine.Engine;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries.Kind;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.store.OscoreRecords;
import org.ubipri.prisec.keys.spi.store.ReplayRecords;
import org.ubipri.prisec.keys.spi.store.ReportRecords;
import org.ubipri.prisec.keys.spi.store.Store;

/**
 * The records in SQL. Every cache of stored state belongs to this object, which is cheap to make. So it is thrown away
 * when it is not known which rows have changed behind it, as when a write has failed.
 */
public abstract class JdbcRecords extends JdbcReaderships implements Sql.SqlTransaction {
    private final JdbcReplayRecords replays = new JdbcReplayRecords(sql);
    final Engine engine;
    private @Nullable Long savedTime;
    private @Nullable AgeClockState ageClock;

    JdbcRecords(Sql sql, MasterKey masterKey, Engine engine, Caches caches) {
        super(sql, masterKey, caches);
        this.engine = engine;
        caches.evictWith(Kind.CLOCKS, all -> {
            savedTime = null;
            ageClock = null;
        });
    }

    /** For entries that are not {@link StaleEntries#isEverything everything}. */
    public void evict(StaleEntries stale) {
        stale.entries().forEach(entry -> caches.evict(entry.kind(), entry.id()));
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
        caches.invalidateElsewhere(Kind.CLOCKS, "");
    }

    @Override
    public AgeClockState ageClock() {
        if (ageClock == null) {
            ageClock = new AgeClockState(Counters.AGE_OFFSET.get(sql), Counters.AGE_REACHED.get(sql));
        }
        return ageClock;
    }

    @Override
    public void saveAgeClock(AgeClockState state) {
        Counters.AGE_OFFSET.set(sql, state.offset());
        Counters.AGE_REACHED.set(sql, state.reached());
        ageClock = state;
        caches.invalidateElsewhere(Kind.CLOCKS, "");
    }

    @Override
    public OptionalLong sharedWallMillis() {
        return engine.wallMillis(sql);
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
}
