package org.ubipri.prisec.gateway.storage.records;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries.Kind;
import org.ubipri.prisec.keys.spi.store.CostProfile;
import org.ubipri.prisec.keys.spi.store.CountedListenerRecords;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.spi.text.Json;

/** The part of {@link JdbcRecords} that holds the counted listeners. */
final class JdbcCountedListeners implements CountedListenerRecords {
    private final Sql sql;
    private final Caches caches;
    private final BiConsumer<String, Runnable> underChannelsLock;

    /** Counting takes a pass over all of a channel's listeners, so the counts are kept and follow each write. */
    private final Map<String, Map<CostProfile, Integer>> countsByChannel;

    JdbcCountedListeners(Sql sql, Caches caches, BiConsumer<String, Runnable> underChannelsLock) {
        this.sql = sql;
        this.caches = caches;
        this.underChannelsLock = underChannelsLock;
        countsByChannel = caches.byId(Kind.COUNTED_LISTENERS);
    }

    void forgetChannel(String channel) {
        sql.update("DELETE FROM counted_listeners WHERE channel = ?", channel);
        caches.invalidate(Kind.COUNTED_LISTENERS, channel);
    }

    @Override
    public List<CountedListener> of(String channel, String device) {
        return sql.list(
                "SELECT * FROM counted_listeners WHERE channel = ? AND device = ?",
                JdbcCountedListeners::read,
                channel,
                device);
    }

    @Override
    public void put(String channel, String device, List<CountedListener> entries) {
        underChannelsLock.accept(channel, () -> replace(channel, device, entries));
    }

    private void replace(String channel, String device, List<CountedListener> entries) {
        caches.invalidateElsewhere(Kind.COUNTED_LISTENERS, channel);
        of(channel, device).forEach(entry -> count(entry, -1));
        sql.update("DELETE FROM counted_listeners WHERE channel = ? AND device = ?", channel, device);
        for (CountedListener entry : entries) {
            CostProfile costs = entry.costs();
            sql.update(
                    "INSERT INTO counted_listeners (channel, device, profile, low_battery, calibrated_device, counts_until)"
                            + " VALUES (?, ?, ?, ?, ?, ?)",
                    channel,
                    device,
                    profileOf(costs),
                    costs.lowBattery(),
                    costs.calibratedDevice(),
                    entry.until());
            count(entry, 1);
        }
    }

    @Override
    public List<CountedListener> endedBy(long now, int limit) {
        return sql.list(
                "SELECT * FROM counted_listeners WHERE counts_until <= ? LIMIT ?",
                JdbcCountedListeners::read,
                now,
                limit);
    }

    @Override
    public Map<CostProfile, Integer> countsOn(String channel) {
        return Collections.unmodifiableMap(countsByChannel.computeIfAbsent(channel, this::readCounts));
    }

    @Override
    public Optional<CountedListener> firstWith(String channel, CostProfile costs) {
        return sql.one(
                "SELECT * FROM counted_listeners WHERE channel = ? AND profile = ? AND low_battery = ?"
                        + " AND COALESCE(calibrated_device, '') = ? ORDER BY counts_until DESC, device LIMIT 1",
                JdbcCountedListeners::read,
                channel,
                profileOf(costs),
                costs.lowBattery(),
                Objects.toString(costs.calibratedDevice(), ""));
    }

    private Map<CostProfile, Integer> readCounts(String channel) {
        Map<CostProfile, Integer> counts = new HashMap<>();
        sql.list(
                        "SELECT profile, low_battery, calibrated_device, COUNT(*) AS listeners FROM counted_listeners"
                                + " WHERE channel = ? GROUP BY profile, low_battery, calibrated_device",
                        row -> Map.entry(costsIn(row), (int) row.number("listeners")),
                        channel)
                .forEach(group -> counts.merge(group.getKey(), group.getValue(), Integer::sum));
        return counts;
    }

    private void count(CountedListener entry, int change) {
        Map<CostProfile, Integer> counts = countsByChannel.get(entry.channel());
        if (counts != null) {
            counts.merge(entry.costs(), change, (had, added) -> had + added == 0 ? null : had + added);
        }
    }

    private static CountedListener read(Row row) {
        return new CountedListener(row.text("channel"), row.text("device"), costsIn(row), row.number("counts_until"));
    }

    private static CostProfile costsIn(Row row) {
        DeviceProfile stored = DeviceProfile.parse(row.text("profile"));
        return new CostProfile(
                stored, stored.suites(), row.flag("low_battery"), row.orNull("calibrated_device", row::text));
    }

    private static String profileOf(CostProfile costs) {
        return Json.write(ProfileFormat.write(costs.profile().withSuites(costs.suites())));
    }
}
