package org.ubipri.prisec.keys.internal.store;

import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.HoursRecords;
import org.ubipri.prisec.keys.spi.store.HoursRecords.Review;

/** What a {@link MemoryStore} keeps of levels' hours. */
final class MemoryHoursRecords implements HoursRecords {
    private static final Comparator<Review> EARLIEST_FIRST = Comparator.comparingLong(Review::dueAt);

    private final Deque<Runnable> undo;
    private final MemoryTable<List<Object>, Review> reviews;
    private long time;

    MemoryHoursRecords(Deque<Runnable> undo) {
        this.undo = undo;
        this.reviews = new MemoryTable<>(undo);
    }

    @Override
    public long time() {
        return time;
    }

    @Override
    public void saveTime(long millis) {
        long before = time;
        time = millis;
        undo.push(() -> time = before);
    }

    @Override
    public long firstDueAt() {
        return dueBy(NEVER, 1).stream().mapToLong(Review::dueAt).min().orElse(NEVER);
    }

    @Override
    public List<Review> dueBy(long millis, int limit) {
        List<Review> due = reviews.where(review -> review.dueAt() <= millis, EARLIEST_FIRST);
        return due.subList(0, Math.min(limit, due.size()));
    }

    @Override
    public Optional<Review> reviewOf(String environment, Subject subject) {
        return reviews.get(List.of(environment, subject));
    }

    @Override
    public void put(Review review) {
        reviews.put(List.of(review.presence().environment(), review.presence().subject()), review);
    }

    @Override
    public void makeAllDue() {
        dueBy(NEVER, Integer.MAX_VALUE).forEach(review -> put(new Review(review.presence(), review.level(), 0)));
    }

    void forget(String environment, Subject subject) {
        reviews.remove(List.of(environment, subject));
    }
}
