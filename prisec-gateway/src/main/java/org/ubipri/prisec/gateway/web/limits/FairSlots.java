package org.ubipri.prisec.gateway.web.limits;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A bounded set in which each member has an owner. When it is full, it evicts an idle member before a busy one, and among
 * those the oldest member of the owner that has the most.
 */
final class FairSlots<T> {
    private final int capacity;
    private final Predicate<T> isGone;
    private final Predicate<T> isBusy;
    private final Map<T, String> oldestFirst = new LinkedHashMap<>();

    FairSlots(int capacity, Predicate<T> isGone, Predicate<T> isBusy) {
        this.capacity = capacity;
        this.isGone = isGone;
        this.isBusy = isBusy;
    }

    /** Adds a member, or makes it the newest. Returns the one that has lost its place, which is never this one. */
    synchronized Optional<T> join(T member, String owner) {
        oldestFirst.remove(member);
        if (oldestFirst.size() == capacity) {
            oldestFirst.keySet().removeIf(isGone);
        }
        Optional<T> evicted = oldestFirst.size() == capacity ? Optional.of(leastNeeded()) : Optional.empty();
        evicted.ifPresent(oldestFirst::remove);
        oldestFirst.put(member, owner);
        return evicted;
    }

    synchronized void leave(T member) {
        oldestFirst.remove(member);
    }

    private T leastNeeded() {
        Map<String, Integer> held = new HashMap<>();
        oldestFirst.values().forEach(owner -> held.merge(owner, 1, Integer::sum));
        Comparator<Map.Entry<T, String>> need = Comparator.comparing(member -> isBusy.test(member.getKey()));
        // Of equals, min gives the first.
        return Collections.min(
                        oldestFirst.entrySet(), need.thenComparing(member -> -held.getOrDefault(member.getValue(), 0)))
                .getKey();
    }
}
