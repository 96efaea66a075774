package org.ubipri.prisec.gateway.storage.records;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.masterkey.WrappedColumn;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries.Kind;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.KeyRecords;
import org.ubipri.prisec.keys.spi.store.KeySecrets;
import org.ubipri.prisec.keys.spi.store.SealedBy;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.util.LruMap;

/** Adds the message keys to the records of the site. It remembers the keys that were lately asked for by id. */
abstract class JdbcKeyRecords extends JdbcSiteRecords implements KeyRecords {
    /** Few, since each may have a thousand keys. Only a writer with many is slow to look up. */
    private static final int CACHED_WRITERS = 256;

    private static final long UNKNOWN = -1;

    private final Map<Long, Stored> byId;
    private final Map<String, SortedSet<Long>> activeIds = new LruMap<>(CACHED_WRITERS);
    private long lastId = UNKNOWN;
    private long lastRestoredId = UNKNOWN;

    private final class Stored {
        final Key key;
        private final byte @Nullable [] wrapped;
        private @Nullable KeySecrets secrets;

        Stored(Row row) {
            key = read(row);
            wrapped = row.orNull("material", row::bytes);
        }

        KeySecrets secrets() {
            if (wrapped == null) {
                throw new NoSuchElementException("key " + key.id() + " is revoked");
            }
            if (secrets == null) {
                secrets = KeySecrets.split(masterKey.unwrap(wrapped, placeOf(key)), key.suite());
            }
            return secrets;
        }
    }

    JdbcKeyRecords(Sql sql, MasterKey masterKey, Caches caches) {
        super(sql, masterKey, caches);
        this.byId = caches.byNumber(Kind.KEY);
        caches.evictWith(Kind.KEYS_OF_WRITER, activeIds::remove);
        caches.evictWith(Kind.LAST_KEY_ID, all -> lastId = UNKNOWN);
    }

    @Override
    public long nextKeyId() {
        return lastId() + 1;
    }

    @Override
    public void addKey(Key key, KeySecrets secrets, RequestHeader createdFor) {
        sql.update(
                "INSERT INTO message_keys (id, channel, channel_version, writer, scope, suite, usual_bytes, minted_at,"
                        + " state, retires_at, cause, due_at, request_link, request_run, request_sequence, material,"
                        + " form, slots, sealed_by, age_offset)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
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
                masterKey.wrap(secrets.joined(), placeOf(key)),
                key.proof().form().ordinal(),
                key.proof().slots(),
                key.sealedBy(),
                key.ageStart() - key.createdAt());
        lastId = Math.max(lastId(), key.id());
        caches.invalidateElsewhere(Kind.LAST_KEY_ID, "");
        changed(key, key.isActive());
    }

    @Override
    public void updateKey(Key key, long leasesEndBy) {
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

    @Override
    public void deleteKey(long id) {
        if (id == lastId()) {
            Counters.KEY_ID.set(sql, id);
        }
        key(id).ifPresent(key -> {
            sql.update("DELETE FROM message_keys WHERE id = ?", id);
            if (key.proof().slots() > 1) {
                sql.update("DELETE FROM slot_owners WHERE key_id = ?", id);
            }
            changed(key, false);
        });
    }

    @Override
    public Optional<Key> key(long id) {
        return stored(id).map(stored -> stored.key);
    }

    @Override
    public KeySecrets secretsOf(Key key) {
        return stored(key.id()).orElseThrow().secrets();
    }

    @Override
    public List<Key> excessKeysOf(String writer, int allowed) {
        SortedSet<Long> active = activeIds.computeIfAbsent(
                writer,
                absent -> new TreeSet<>(sql.list(
                        "SELECT id FROM message_keys WHERE writer = ? AND state = 'ACTIVE'",
                        row -> row.number("id"),
                        writer)));
        return active.stream()
                .limit(Math.max(0, active.size() - allowed))
                .map(id -> key(id).orElseThrow())
                .toList();
    }

    @Override
    public List<Key> activeKeysHeldBy(String reader) {
        return list(
                "SELECT k.* FROM holders h LEFT JOIN message_keys k ON k.id = h.key_id"
                        + " WHERE h.reader = ? AND k.state = 'ACTIVE'",
                reader);
    }

    /** An outer join, since H2 would otherwise begin with every key of the channel. */
    @Override
    public List<Key> activeKeysHeldBy(String reader, String channel) {
        return list(
                "SELECT k.* FROM holders h LEFT JOIN message_keys k ON k.id = h.key_id"
                        + " WHERE h.reader = ? AND k.channel = ? AND k.state = 'ACTIVE'",
                reader,
                channel);
    }

    @Override
    public List<Key> keysChangedUnderLease(long now) {
        return where("leases_end_by > ?", now);
    }

    @Override
    public LinkReply.UnusedIds unusedIdsAround(long id) {
        return new LinkReply.UnusedIds(
                nearestId("id < ? ORDER BY id DESC", id).map(below -> below + 1).orElse(0L),
                nearestId("id > ? ORDER BY id", id).map(above -> above - 1).orElse(Long.MAX_VALUE));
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
        return where("due_at <= ? ORDER BY due_at FETCH FIRST ? ROWS ONLY", now, limit);
    }

    @Override
    public List<Key> unrevokedKeysOn(String channel) {
        return where("channel = ? AND state <> 'REVOKED'", channel);
    }

    @Override
    public List<Key> unrevokedKeysOf(String writer) {
        return where("writer = ? AND state <> 'REVOKED'", writer);
    }

    @Override
    public List<Key> unrevokedKeysOf(String writer, String channel) {
        // One state at a time, so that the writer's index fits better than the channel's.
        return Stream.of(Key.State.ACTIVE, Key.State.RETIRED)
                .flatMap(state -> where("writer = ? AND state = ? AND channel = ?", writer, state, channel).stream())
                .sorted(Comparator.comparingLong(Key::id))
                .toList();
    }

    @Override
    public int lastUsualBytes(String writer, String channel) {
        long newest = 0;
        for (Key.State state : List.of(Key.State.ACTIVE, Key.State.RETIRED)) {
            newest = Math.max(
                    newest,
                    sql.number(
                            "SELECT MAX(id) FROM message_keys WHERE writer = ? AND state = ? AND channel = ?",
                            writer,
                            state,
                            channel));
        }
        return key(newest).map(Key::usualBytes).orElse(0);
    }

    @Override
    public List<Key> activeKeysOn(String channel) {
        return where("channel = ? AND state = 'ACTIVE'", channel);
    }

    @Override
    public List<Key> activeKeysOf(String writer) {
        return where("writer = ? AND state = 'ACTIVE'", writer);
    }

    @Override
    public List<Long> slotOwners(long keyId) {
        return sql.list(
                "SELECT link FROM slot_owners WHERE key_id = ? ORDER BY key_id, slot",
                row -> row.number("link"),
                keyId);
    }

    @Override
    public void addSlotOwner(long keyId, int slot, long deviceNumber) {
        sql.update("INSERT INTO slot_owners (key_id, slot, link) VALUES (?, ?, ?)", keyId, slot, deviceNumber);
    }

    @Override
    public long lastRestoredKeyId() {
        if (lastRestoredId == UNKNOWN) {
            lastRestoredId = Counters.RESTORED_KEY_ID.get(sql);
        }
        return lastRestoredId;
    }

    private long lastId() {
        if (lastId == UNKNOWN) {
            lastId = Counters.lastKeyId(sql);
        }
        return lastId;
    }

    private Optional<Long> nearestId(String condition, long id) {
        return sql.optionalNumber("SELECT id FROM message_keys WHERE " + condition + " FETCH FIRST ROW ONLY", id);
    }

    private List<Key> where(String condition, Object... values) {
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
        caches.invalidate(Kind.KEY, key.id());
        caches.invalidateElsewhere(Kind.KEYS_OF_WRITER, key.writer());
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
                row.proof("form", "slots"),
                SealedBy.valueOf(row.text("sealed_by")),
                row.number("minted_at"),
                row.number("minted_at") + row.number("age_offset"),
                Key.State.valueOf(row.text("state")),
                row.number("retires_at"),
                Key.Cause.valueOf(row.text("cause")));
    }

    private static String placeOf(Key key) {
        return WrappedColumn.placeOfMessageKey(
                key.id(), key.writer(), key.channel().id(), key.suite());
    }
}
