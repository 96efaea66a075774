package org.ubipri.prisec.keys.spi.store;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Presence;

/** The time that levels' hours are judged by, and how far keys have followed each level that has hours. */
public interface HoursRecords {
    long NEVER = Long.MAX_VALUE;

    /**
     * What keys last followed of a level.
     *
     * @param level what it gave then; null outside its hours
     * @param dueAt when that may change, on the wall clock
     */
    record Review(Presence presence, @Nullable AccessLevel level, long dueAt) {
        public static Review of(Presence presence, Instant time, Environment place) {
            return new Review(
                    presence,
                    presence.countingAt(time, place).map(Presence::level).orElse(null),
                    presence.layers()
                            .mapToLong(layer ->
                                    layer.hours().nextChange(time, place).toEpochMilli())
                            .min()
                            .orElseThrow());
        }
    }

    /** On the wall clock, or 0. */
    long time();

    void saveTime(long millis);

    /** The earliest {@code dueAt}, or {@link #NEVER}. Every transaction asks for it. */
    long firstDueAt();

    List<Review> dueBy(long millis, int limit);

    Optional<Review> reviewOf(String environment, Presence.Subject subject);

    /** For a stored presence with hours. Saving or deleting the presence ends its review. */
    void put(Review review);

    void makeAllDue();
}
