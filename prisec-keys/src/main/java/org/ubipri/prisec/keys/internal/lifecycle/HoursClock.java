package org.ubipri.prisec.keys.internal.lifecycle;

import java.time.Instant;
import java.util.function.LongSupplier;
import org.ubipri.prisec.keys.spi.store.HoursRecords;
import org.ubipri.prisec.keys.spi.store.Store;

/**
 * The time that levels' hours are judged by. It follows the wall clock, also when that is set back, as the clock of
 * leases must not. It is stored, so that all gateways on one store judge alike, but only when it matters to some level.
 */
public final class HoursClock {
    private static final long MINUTE_MILLIS = 60_000;

    private final LongSupplier ownWallMillis;

    HoursClock(LongSupplier ownWallMillis) {
        this.ownWallMillis = ownWallMillis;
    }

    /** Whether some level's hours have begun or ended, and keys have yet to follow. */
    static boolean isReviewDue(Store.Transaction records) {
        long dueAt = records.hours().firstDueAt();
        return dueAt != HoursRecords.NEVER && dueAt <= records.hours().time();
    }

    public Instant now(Store.Transaction records) {
        return Instant.ofEpochMilli(records.sharedWallMillis().orElseGet(ownWallMillis));
    }

    /** For every transaction. It spares the shared clock a query unless this machine's own gives a reason. */
    void check(Store.Transaction records) {
        if (isOutdatedAt(ownWallMillis.getAsLong(), records.hours())) {
            synchronise(records);
        }
    }

    /** Call it about once a second. */
    void synchronise(Store.Transaction records) {
        if (records.hours().firstDueAt() != HoursRecords.NEVER
                && isOutdatedAt(now(records).toEpochMilli(), records.hours())) {
            advance(records);
        }
    }

    /** Comes before a change to hours, a time zone or holidays, for which the stored time may be too old. */
    public void advance(Store.Transaction records) {
        HoursRecords hours = records.hours();
        long minute = minuteOf(now(records).toEpochMilli());
        if (isSetBack(minute, hours)) {
            hours.makeAllDue();
            hours.saveTime(minute);
        } else if (minute > hours.time()) {
            hours.saveTime(minute);
        }
    }

    private static boolean isOutdatedAt(long wallMillis, HoursRecords hours) {
        long minute = minuteOf(wallMillis);
        long dueAt = hours.firstDueAt();
        return dueAt != HoursRecords.NEVER && ((dueAt <= minute && hours.time() < minute) || isSetBack(minute, hours));
    }

    /** A correction of a few seconds must not reopen hours that have just ended. */
    private static boolean isSetBack(long minute, HoursRecords hours) {
        return minute < hours.time() - MINUTE_MILLIS;
    }

    private static long minuteOf(long millis) {
        return millis - Math.floorMod(millis, MINUTE_MILLIS);
    }
}
