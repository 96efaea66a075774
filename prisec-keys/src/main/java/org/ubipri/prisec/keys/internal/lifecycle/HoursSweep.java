package org.ubipri.prisec.keys.internal.lifecycle;

import java.time.Instant;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.store.HoursRecords;
import org.ubipri.prisec.keys.spi.store.HoursRecords.Review;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;

/**
 * Has keys follow the hours that have begun or ended. Requests are already judged by the new levels, so the work for a
 * large shift can be spread over short transactions, between which other devices get their keys. A level is marked as
 * reviewed only after all its devices, so the next sweep of any gateway completes one that was cut short.
 */
public final class HoursSweep {
    private static final int LEVELS_AT_ONCE = 200;
    private static final long TRANSACTION_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final TransactionRunner transactions;

    private record Due(long time, List<Review> reviews) {}

    public HoursSweep(TransactionRunner transactions) {
        this.transactions = transactions;
    }

    public void run() {
        for (Due due = findDue(); !due.reviews().isEmpty(); due = findDue()) {
            long time = due.time();
            Set<String> devices = new LinkedHashSet<>();
            inShortTransactions(
                    due.reviews(),
                    tx -> review ->
                            devices.addAll(tx.site().devicesOf(review.presence().subject())));
            Set<String> toReselect = new LinkedHashSet<>();
            inShortTransactions(devices, tx -> new Reconciliation(tx, toReselect)::ofDevice);
            inShortTransactions(
                    toReselect, tx -> channel -> tx.reviewSuites(tx.records().activeKeysOn(channel)));
            inShortTransactions(due.reviews(), tx -> review -> markReviewed(tx, review, time));
        }
    }

    private Due findDue() {
        return transactions.run(LockPlan.POLL, tx -> {
            tx.hoursClock().synchronise(tx.records());
            if (!HoursClock.isReviewDue(tx.records())) {
                return new Due(0, List.of());
            }
            HoursRecords hours = tx.records().hours();
            return new Due(hours.time(), hours.dueBy(hours.time(), LEVELS_AT_ONCE));
        });
    }

    private <T> void inShortTransactions(Collection<T> items, Function<KeyTransaction, Consumer<T>> work) {
        Iterator<T> rest = items.iterator();
        while (rest.hasNext()) {
            transactions.run(tx -> {
                Consumer<T> step = work.apply(tx);
                long start = System.nanoTime();
                do {
                    step.accept(rest.next());
                } while (rest.hasNext() && System.nanoTime() - start < TRANSACTION_NANOS);
                return true;
            });
        }
    }

    private static void markReviewed(KeyTransaction tx, Review was, long time) {
        HoursRecords hours = tx.records().hours();
        Presence presence = was.presence();
        boolean overtaken = hours.time() < time
                || !hours.reviewOf(presence.environment(), presence.subject()).equals(Optional.of(was));
        if (overtaken) {
            return;
        }
        Review is =
                Review.of(presence, Instant.ofEpochMilli(time), tx.site().requireEnvironment(presence.environment()));
        hours.put(is);
        if (is.level() == null && was.level() != null) {
            tx.audit(
                    "HOURS_ENDED",
                    presence.subject(),
                    presence.subject() + " has no level in " + presence.environment());
        } else if (is.level() != was.level()) {
            tx.audit(
                    "HOURS_BEGAN",
                    presence.subject(),
                    presence.subject() + " is " + is.level() + " in " + presence.environment());
        }
    }
}
