package org.ubipri.prisec.gateway.storage.records;

import java.math.BigInteger;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.store.KeyRecords;
import org.ubipri.prisec.keys.spi.store.PendingSeals;
import org.ubipri.prisec.keys.spi.store.Position;
import org.ubipri.prisec.keys.spi.store.ReplayRecords;
import org.ubipri.prisec.keys.spi.store.SeenNumbers;
import org.ubipri.prisec.spi.protocol.MessageType;

/** The part of {@link JdbcRecords} that holds the numbers already seen, by which replays are detected. */
class JdbcReplayRecords implements ReplayRecords {
    private final Sql sql;

    JdbcReplayRecords(Sql sql) {
        this.sql = sql;
    }

    @Override
    public Optional<Run> run(long deviceNumber, long run) {
        return sql.one(
                "SELECT highest, missing, battery FROM runs WHERE link = ? AND run = ?",
                row -> new Run(seen(row), (int) row.number("battery")),
                deviceNumber,
                run);
    }

    @Override
    public void putRun(long deviceNumber, long run, Run state) {
        sql.upsert(
                "UPDATE runs SET highest = ?, missing = ?, battery = ? WHERE link = ? AND run = ?",
                "INSERT INTO runs (highest, missing, battery, link, run) VALUES (?, ?, ?, ?, ?)",
                state.sequences().highest(),
                missing(state.sequences()),
                state.batteryPercent(),
                deviceNumber,
                run);
    }

    @Override
    public SeenNumbers opened(long keyId, String reader) {
        return sql.one(
                        "SELECT highest, missing FROM opened_counters WHERE key_id = ? AND reader = ?",
                        JdbcReplayRecords::seen,
                        keyId,
                        reader)
                .orElse(SeenNumbers.NONE);
    }

    @Override
    public void putOpened(long keyId, String reader, SeenNumbers counters) {
        sql.upsert(
                "UPDATE opened_counters SET highest = ?, missing = ? WHERE key_id = ? AND reader = ?",
                "INSERT INTO opened_counters (highest, missing, key_id, reader) VALUES (?, ?, ?, ?)",
                counters.highest(),
                missing(counters),
                keyId,
                reader);
    }

    @Override
    public Optional<Newest> newestOpened(String reader, String topic, MessageType type) {
        return sql.one(
                "SELECT * FROM newest_opened WHERE reader = ? AND topic = ? AND type = ?",
                row -> new Newest(new Position(row.number("key_id"), row.number("counter")), row.number("sealed_at")),
                reader,
                topic,
                type);
    }

    @Override
    public void putNewestOpened(String reader, String topic, MessageType type, Newest newest) {
        sql.upsert(
                "UPDATE newest_opened SET key_id = ?, counter = ?, sealed_at = ? WHERE reader = ? AND topic = ? AND type = ?",
                "INSERT INTO newest_opened (key_id, counter, sealed_at, reader, topic, type) VALUES (?, ?, ?, ?, ?, ?)",
                newest.position().keyId(),
                newest.position().counter(),
                newest.sealedAt(),
                reader,
                topic,
                type);
    }

    @Override
    public Optional<Long> retainedCounter(long keyId, String topic) {
        return sql.optionalNumber("SELECT highest FROM retained_counters WHERE key_id = ? AND topic = ?", keyId, topic);
    }

    @Override
    public void putRetainedCounter(long keyId, String topic, long counter) {
        sql.upsert(
                "UPDATE retained_counters SET highest = ? WHERE key_id = ? AND topic = ?",
                "INSERT INTO retained_counters (highest, key_id, topic) VALUES (?, ?, ?)",
                counter,
                keyId,
                topic);
    }

    @Override
    public Optional<PendingSeals> pendingSeals(String topic) {
        return sql.one(
                "SELECT seals FROM pending_seals WHERE topic = ?",
                row -> PendingSeals.decode(row.bytes("seals")),
                topic);
    }

    @Override
    public void putPendingSeals(String topic, PendingSeals pending) {
        sql.update("DELETE FROM pending_seals WHERE topic = ?", topic);
        if (!pending.seals().isEmpty()) {
            sql.update(
                    "INSERT INTO pending_seals (topic, key_id, seals) VALUES (?, ?, ?)",
                    topic,
                    pending.lastKeyId(),
                    pending.encode());
        }
    }

    @Override
    public Requester requesterOf(long keyId) {
        return sql.one(
                        "SELECT k.request_link, m.key_id FROM message_keys k LEFT JOIN mqtt_keys m ON m.key_id = k.id"
                                + " WHERE k.id = ?",
                        JdbcReplayRecords::requester,
                        keyId)
                .orElseThrow();
    }

    @Override
    public void noteAskedOverMqtt(long keyId) {
        sql.update("INSERT INTO mqtt_keys (key_id) VALUES (?)", keyId);
    }

    void forgetLink(long deviceNumber) {
        sql.update("DELETE FROM runs WHERE link = ?", deviceNumber);
    }

    void forgetKey(long keyId) {
        sql.update("DELETE FROM opened_counters WHERE key_id = ?", keyId);
        sql.update("DELETE FROM newest_opened WHERE key_id = ?", keyId);
        sql.update("DELETE FROM retained_counters WHERE key_id = ?", keyId);
        sql.update("DELETE FROM pending_seals WHERE key_id = ?", keyId);
        sql.update("DELETE FROM mqtt_keys WHERE key_id = ?", keyId);
    }

    private static Requester requester(Row row) {
        if (row.number("request_link") == KeyRecords.GATEWAY_NUMBER) {
            return Requester.GATEWAY;
        }
        return row.orNull("key_id", row::number) == null ? Requester.LINK : Requester.MQTT;
    }

    private static SeenNumbers seen(Row row) {
        byte[] missing = row.orNull("missing", row::bytes);
        return new SeenNumbers(row.number("highest"), missing == null ? BigInteger.ZERO : new BigInteger(missing));
    }

    private static byte @Nullable [] missing(SeenNumbers seen) {
        return seen.missing().signum() == 0 ? null : seen.missing().toByteArray();
    }
}
