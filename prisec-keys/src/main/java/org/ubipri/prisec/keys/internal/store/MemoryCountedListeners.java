package org.ubipri.prisec.keys.internal.store;

import static java.util.Comparator.comparing;

import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.ubipri.prisec.keys.spi.store.CostProfile;
import org.ubipri.prisec.keys.spi.store.CountedListenerRecords;

/** The part of {@link MemoryStore} that holds the counted listeners. */
final class MemoryCountedListeners implements CountedListenerRecords {
    private final MemoryTable<CountedListener, CountedListener> entries;

    MemoryCountedListeners(Deque<Runnable> undo) {
        entries = new MemoryTable<>(undo);
    }

    void forgetChannel(String channel) {
        entries.removeKeys(entry -> entry.channel().equals(channel));
    }

    @Override
    public List<CountedListener> of(String channel, String device) {
        return on(channel, entry -> entry.device().equals(device));
    }

    @Override
    public void put(String channel, String device, List<CountedListener> replacements) {
        of(channel, device).forEach(entries::remove);
        replacements.forEach(entry -> entries.put(entry, entry));
    }

    @Override
    public List<CountedListener> endedBy(long now, int limit) {
        return entries.keysWhere(entry -> entry.until() <= now).stream()
                .limit(limit)
                .toList();
    }

    @Override
    public Map<CostProfile, Integer> countsOn(String channel) {
        return on(channel, any -> true).stream()
                .collect(Collectors.toMap(CountedListener::costs, one -> 1, Integer::sum));
    }

    @Override
    public Optional<CountedListener> firstWith(String channel, CostProfile costs) {
        return on(channel, entry -> entry.costs().equals(costs)).stream().findFirst();
    }

    private List<CountedListener> on(String channel, Predicate<CountedListener> wanted) {
        return entries.where(
                entry -> entry.channel().equals(channel) && wanted.test(entry),
                comparing(CountedListener::until).reversed().thenComparing(CountedListener::device));
    }
}
