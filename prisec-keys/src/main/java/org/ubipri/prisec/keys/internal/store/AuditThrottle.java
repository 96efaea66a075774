package org.ubipri.prisec.keys.internal.store;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * Keeps the audit trail from being flooded with events that change nothing, which a device or a replay of its requests
 * can cause at any rate. Past a device's allowance they are counted, and one line stands for many. Thread-safe.
 */
public final class AuditThrottle {
    static final int MOST_ALIKE = 5;
    static final int MOST_PER_DEVICE = 100;
    static final Duration PERIOD = Duration.ofHours(1);

    private static final long FIRST_PAUSE_MILLIS = 1000;
    private static final int DEVICES_REMEMBERED = 10_000;

    private final Map<String, Tally> tallies = new LruMap<>(DEVICES_REMEMBERED);
    private final Set<Tally> withOmitted = new LinkedHashSet<>();

    private record Omitted(Event last, long count) {
        Event line() {
            String detail = count == 1 ? last.detail() : "the last of " + count + " like it: " + last.detail();
            return new Event(
                    last.type(),
                    last.code(),
                    last.actor(),
                    last.device(),
                    last.channel(),
                    last.keyId(),
                    last.suite(),
                    detail);
        }
    }

    /** One allowance in one period. */
    private static final class Tally {
        private final long endsAt;
        private final Map<String, Omitted> omittedByCode = new LinkedHashMap<>();
        private int[] writtenHashes = {};
        private long pause = FIRST_PAUSE_MILLIS;
        private long dueAt;

        Tally(long now) {
            endsAt = now + PERIOD.toMillis();
        }

        boolean tryWrite(Event event) {
            int hash = event.hashCode();
            int alike = 0;
            for (int written : writtenHashes) {
                alike += written == hash ? 1 : 0;
            }
            if (alike == MOST_ALIKE || writtenHashes.length == MOST_PER_DEVICE) {
                return false;
            }
            writtenHashes = Arrays.copyOf(writtenHashes, writtenHashes.length + 1);
            writtenHashes[writtenHashes.length - 1] = hash;
            return true;
        }

        /** The pause doubles, so a short burst is accounted for soon and an endless one costs a dozen lines a period. */
        void omit(Event event, long now) {
            if (omittedByCode.isEmpty()) {
                dueAt = Math.min(now + pause, endsAt);
                pause *= 2;
            }
            omittedByCode.merge(
                    event.code(), new Omitted(event, 1), (earlier, one) -> new Omitted(event, earlier.count() + 1));
        }
    }

    /** Whether the event is to be written now. If not, it will be counted in a line from {@link #takeDue}. */
    public synchronized boolean admits(Event event, long now) {
        Tally tally = tallies.compute(
                allowanceOf(event), (name, known) -> known == null || now >= known.endsAt ? new Tally(now) : known);
        if (tally.tryWrite(event)) {
            return true;
        }
        tally.omit(event, now);
        withOmitted.add(tally);
        return false;
    }

    /**
     * Unauthenticated clients choose the address and the name of a failed login, so neither earns an allowance of its own, and none is
     * taken from a device's. Logins under made-up names are kept apart, so that they hide no attempt on a device.
     */
    private static String allowanceOf(Event event) {
        return event.code().equals(Event.LOGIN_FAILED)
                ? event.actor() + (event.device() == null ? "" : " with a device's name")
                : String.valueOf(event.device());
    }

    public synchronized List<Event> takeDue(long now) {
        List<Event> lines = new ArrayList<>();
        for (Tally tally : List.copyOf(withOmitted)) {
            if (now >= tally.dueAt) {
                tally.omittedByCode.values().forEach(omitted -> lines.add(omitted.line()));
                tally.omittedByCode.clear();
                withOmitted.remove(tally);
            }
        }
        return lines;
    }
}
