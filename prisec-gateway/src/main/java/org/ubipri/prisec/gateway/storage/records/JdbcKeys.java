package org.ubipri.prisec.gateway.storage.records;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.masterkey.WrappedColumn;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.link.HeapPlan;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.util.LruMap;

/** The part of {@link JdbcRecords} that holds message keys. It remembers those that were lately asked for by id. */
final class JdbcKeys {
    /** Few, since each may have a thousand keys. Only a writer with many is slow to look up. */
    private static final int CACHED_WRITERS = 256;

    private static final long UNKNOWN = -1;

    private final Sql sql;
    private final MasterKey masterKey;
    private final ChannelVersions channels;
    private final Map<Long, Stored> byId = new LruMap<>(HeapPlan.OF_THIS_PROCESS.rows());
    private final Map<String, SortedSet<Long>> activeIds = new LruMap<>(CACHED_WRITERS);
    private long lastId = UNKNOWN;

    private final class Stored {
        final Key key;
        private final byte @Nullable [] wrapped;
        private @Nullable KeyMaterial material;

        Stored(Row row) {
            key = read(row);
            wrapped = row.orNull("material", row::bytes);
        }

        KeyMaterial material() {
            if (wrapped == null) {
                throw new NoSuchElementException("key " + key.id() + " is revoked");
            }
            if (material == null) {
                material = masterKey.unwrap(wrapped, placeOf(key));
            }
            return material;
        }
    }

    JdbcKeys(Sql sql, MasterKey masterKey, ChannelVersions channels) {
        this.sql = sql;
        this.masterKey = masterKey;
        this.channels = channels;
    }

    long lastId() {
        if (lastId == UNKNOWN) {
            lastId = Counters.lastKeyId(sql);
        }
        return lastId;
    }

    void add(Key key, KeyMaterial material, RequestHeader createdFor) {
        sql.update(
                "INSERT INTO message_keys (id, channel, channel_version, writer, scope, suite, usual_bytes, minted_at,"
                        + " state, retires_at, cause, due_at, request_link, request_run, request_sequence, material)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                key.id(),
                key.channel().id(),
                channels.numberOf(key.channel()),
                key.writer(),
                key.scope().toString(),
                key.suite(),
                key.usualBytes(),
                key.createdAt(),
                key.state(),
                key.retiresAt(),
                key.cause(),
                key.dueAt(),
                createdFor.deviceNumber(),
                createdFor.run(),
                createdFor.sequence(),
                masterKey.wrap(material, placeOf(key)));
        lastId = Math.max(lastId(), key.id());
        changed(key, key.isActive());
    }

    void update(Key key, long leasesEndBy) {
        sql.update(
                "UPDATE message_keys SET state = ?, retires_at = ?, cause = ?, due_at = ?, leases_end_by = ?"
                        + (key.state() == Key.State.REVOKED ? ", material = NULL" : "") + " WHERE id = ?",
                key.state(),
                key.retiresAt(),
                key.cause(),
                key.dueAt(),
                leasesEndBy,
                key.id());
        changed(key, key.isActive());
    }

    void delete(long id) {
        if (id == lastId()) {
            Counters.KEY_ID.set(sql, id);
        }
        numbered(id).ifPresent(key -> {
            sql.update("DELETE FROM message_keys WHERE id = ?", id);
            changed(key, false);
        });
    }

    Optional<Key> numbered(long id) {
        return stored(id).map(stored -> stored.key);
    }

    KeyMaterial materialOf(Key key) {
        return stored(key.id()).orElseThrow().material();
    }

    List<Key> excessOf(String writer, int allowed) {
        SortedSet<Long> active = activeIds.computeIfAbsent(
                writer,
                absent -> new TreeSet<>(sql.list(
                        "SELECT id FROM message_keys WHERE writer = ? AND state = 'ACTIVE'",
                        row -> row.number("id"),
                        writer)));
        return active.stream()
                .limit(Math.max(0, active.size() - allowed))
                .map(id -> numbered(id).orElseThrow())
                .toList();
    }

    /** An outer join, since H2 would otherwise begin with every key of the channel. */
    List<Key> activeHeldBy(String reader, String channel) {
        return list(
                "SELECT k.* FROM holders h LEFT JOIN message_keys k ON k.id = h.key_id"
                        + " WHERE h.reader = ? AND k.channel = ? AND k.state = 'ACTIVE'",
                reader,
                channel);
    }

    List<Key> where(String condition, Object... values) {
        return list("SELECT * FROM message_keys WHERE " + condition, values);
    }

    private List<Key> list(String query, Object... values) {
        List<Key> keys = sql.list(query, this::read, values);
        keys.sort(Comparator.comparingLong(Key::id));
        return keys;
    }

    private Optional<Stored> stored(long id) {
        return Optional.ofNullable(byId.computeIfAbsent(
                id,
                absent -> sql.one("SELECT * FROM message_keys WHERE id = ?", Stored::new, id)
                        .orElse(null)));
    }

    private void changed(Key key, boolean active) {
        byId.remove(key.id());
        SortedSet<Long> ids = activeIds.get(key.writer());
        if (ids != null && active) {
            ids.add(key.id());
        } else if (ids != null) {
            ids.remove(key.id());
        }
    }

    private Key read(Row row) {
        return new Key(
                row.number("id"),
                channels.numbered(row.number("channel_version")),
                row.text("writer"),
                TopicFilter.parse(row.text("scope")),
                row.suite("suite"),
                (int) row.number("usual_bytes"),
                row.number("minted_at"),
                Key.State.valueOf(row.text("state")),
                row.number("retires_at"),
                Key.Cause.valueOf(row.text("cause")));
    }

    private static String placeOf(Key key) {
        return WrappedColumn.placeOfMessageKey(
                key.id(), key.writer(), key.channel().id(), key.suite());
    }
}
