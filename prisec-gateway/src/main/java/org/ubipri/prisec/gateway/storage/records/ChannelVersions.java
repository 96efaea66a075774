package org.ubipri.prisec.gateway.storage.records;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.ChannelIndex;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.util.LruMap;

/** The channels in force, and the earlier versions of them that keys were created under. */
final class ChannelVersions {
    private static final int CACHED_VERSIONS = 4096;

    private final Sql sql;
    private final Map<Long, Channel> parsed = new LruMap<>(CACHED_VERSIONS);
    private @Nullable Map<String, Version> current;
    private @Nullable List<Channel> listed;
    private @Nullable ChannelIndex index;

    private record Version(long number, Channel channel) {}

    ChannelVersions(Sql sql) {
        this.sql = sql;
    }

    Optional<Channel> find(String id) {
        return Optional.ofNullable(current().get(id)).map(Version::channel);
    }

    List<Channel> all() {
        if (listed == null) {
            listed = current().values().stream().map(Version::channel).toList();
        }
        return listed;
    }

    ChannelIndex index() {
        if (index == null) {
            index = ChannelIndex.of(all());
        }
        return index;
    }

    void put(Channel channel) {
        index().put(channel);
        long number = add(channel);
        sql.upsert(
                "UPDATE channels SET version = ? WHERE id = ?",
                "INSERT INTO channels (version, id) VALUES (?, ?)",
                number,
                channel.id());
        current().put(channel.id(), new Version(number, channel));
        changed(channel.id(), number);
    }

    void delete(String id) {
        long last = lastNumber();
        if (last > Counters.CHANNEL_VERSION.get(sql)) {
            Counters.CHANNEL_VERSION.set(sql, last);
        }
        index().remove(id);
        sql.update("DELETE FROM channels WHERE id = ?", id);
        current().remove(id);
        new SiteEntries(sql).forget(SiteEntries.Ref.of(SiteEntries.Kind.CHANNEL, id));
        changed(id, Long.MAX_VALUE);
    }

    long numberOf(Channel channel) {
        Version version = current().get(channel.id());
        return version != null && version.channel().equals(channel) ? version.number() : add(channel);
    }

    Channel numbered(long number) {
        return parsed.computeIfAbsent(
                number,
                absent -> sql.one("SELECT * FROM channel_versions WHERE version = ?", ChannelVersions::read, number)
                        .orElseThrow(() -> new StoreException("version " + number + " of a channel is missing")));
    }

    private long add(Channel channel) {
        long number = lastNumber() + 1;
        sql.update(
                "INSERT INTO channel_versions (version, channel, document) VALUES (?, ?, ?)",
                number,
                channel.id(),
                Json.write(channel.toDocument()));
        return number;
    }

    /**
     * The counter is written only before the newest version may be deleted. PostgreSQL takes longer for each further
     * update of one row in a transaction.
     */
    private long lastNumber() {
        long stored = sql.optionalNumber(
                        "SELECT version FROM channel_versions ORDER BY version DESC FETCH FIRST ROW ONLY")
                .orElse(0L);
        return Math.max(stored, Counters.CHANNEL_VERSION.get(sql));
    }

    /** Also drops the versions that are older than every key of the channel. */
    private void changed(String id, long inForce) {
        listed = null;
        long oldestInUse = sql.optionalNumber(
                        "SELECT MIN(channel_version) FROM message_keys WHERE channel = ? HAVING COUNT(*) > 0", id)
                .orElse(inForce);
        sql.update(
                "DELETE FROM channel_versions WHERE channel = ? AND version < ?", id, Math.min(oldestInUse, inForce));
    }

    private Map<String, Version> current() {
        if (current == null) {
            Map<String, Version> loaded = new TreeMap<>();
            sql.list(
                            "SELECT v.* FROM channels c JOIN channel_versions v ON v.version = c.version",
                            row -> new Version(row.number("version"), read(row)))
                    .forEach(version -> loaded.put(version.channel().id(), version));
            current = loaded;
        }
        return current;
    }

    /** A channel that was stored without {@code proveWriter} has devices that may not know of proofs. */
    private static Channel read(Row row) {
        return Channel.read(row.text("channel"), Fields.parse(row.text("document")))
                .orProveWriter(false);
    }
}
