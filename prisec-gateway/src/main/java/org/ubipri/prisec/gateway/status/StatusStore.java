package org.ubipri.prisec.gateway.status;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.sql.Sql;

/** The devices' saved sightings. It reads on a connection that holds up no key request. */
final class StatusStore {
    private static final int ROWS_AT_ONCE = 500;

    /** Another gateway may have saved a later time. One in the future is from a clock that has been set back since. */
    private static final String UPDATE = """
            UPDATE device_status SET
                last_seen = CASE WHEN last_seen BETWEEN ? AND ? THEN last_seen ELSE ? END,
                last_failed_login = CASE WHEN last_failed_login BETWEEN ? AND ? THEN last_failed_login ELSE ? END,
                battery = COALESCE(NULLIF(CAST(? AS SMALLINT), -1), battery)
            WHERE device = ?""";

    private static final String INSERT = """
            INSERT INTO device_status (device, last_seen, last_failed_login, battery)
            SELECT id, CAST(? AS BIGINT), CAST(? AS BIGINT), CAST(? AS SMALLINT) FROM devices WHERE id = ?""";

    private final Database database;

    StatusStore(Database database) {
        this.database = database;
    }

    /** A device that has been deleted meanwhile is left out. */
    void save(Map<String, Sighting> sightings) {
        List<String> devices = List.copyOf(sightings.keySet());
        for (int from = 0; from < devices.size(); from += ROWS_AT_ONCE) {
            List<String> some = devices.subList(from, Math.min(from + ROWS_AT_ONCE, devices.size()));
            database.transact(records -> {
                save(some, sightings, Sql.of(records));
                return true;
            });
        }
    }

    Map<String, Sighting> sightingsOf(List<String> devices) {
        return database.browse(sql -> sql.map(
                "SELECT * FROM device_status WHERE device = ANY(?)",
                row -> row.text("device"),
                row -> new Sighting(
                        row.number("last_seen"), row.number("last_failed_login"), (int) row.number("battery")),
                (Object) devices.toArray(String[]::new)));
    }

    /** Those of these devices that have each reason. */
    Map<Attention, Set<String>> needing(List<String> devices, long silentBefore) {
        return forEachReason((sql, reason) -> {
            List<Object> values = new ArrayList<>(reason.values(silentBefore));
            values.add(devices.toArray(String[]::new));
            return Set.copyOf(
                    sql.texts("SELECT device FROM " + reason.rows() + " AND device = ANY(?)", values.toArray()));
        });
    }

    Map<Attention, Long> counts(long silentBefore) {
        return forEachReason((sql, reason) -> sql.number(
                "SELECT COUNT(*) FROM " + reason.rows(),
                reason.values(silentBefore).toArray()));
    }

    private <T> Map<Attention, T> forEachReason(BiFunction<Sql, Attention, T> query) {
        Map<Attention, T> answers = new EnumMap<>(Attention.class);
        return database.browse(sql -> {
            Stream.of(Attention.values()).forEach(reason -> answers.put(reason, query.apply(sql, reason)));
            return answers;
        });
    }

    /** In three trips to the database, since every message of a device that sends rarely comes here. */
    private static void save(List<String> devices, Map<String, Sighting> sightings, Sql sql) {
        Set<String> known = Set.copyOf(sql.texts(
                "SELECT device FROM device_status WHERE device = ANY(?)", (Object) devices.toArray(String[]::new)));
        long now = System.currentTimeMillis();
        List<Object[]> updates = new ArrayList<>();
        List<Object[]> inserts = new ArrayList<>();
        for (String device : devices) {
            Sighting sighting = requireNonNull(sightings.get(device));
            long seen = sighting.lastSeen();
            long failed = sighting.lastFailedLogin();
            if (known.contains(device)) {
                updates.add(new Object[] {seen, now, seen, failed, now, failed, sighting.battery(), device});
            } else {
                inserts.add(new Object[] {seen, failed, sighting.battery(), device});
            }
        }
        sql.updateEach(UPDATE, updates);
        sql.updateEach(INSERT, inserts);
    }
}
