package org.ubipri.prisec.keys.internal.store;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A map that notes how to undo each write. */
final class MemoryTable<K, V> {
    private final Map<K, V> rows = new LinkedHashMap<>();
    private final Deque<Runnable> undo;

    MemoryTable(Deque<Runnable> undo) {
        this.undo = undo;
    }

    Optional<V> get(K key) {
        return Optional.ofNullable(rows.get(key));
    }

    List<V> where(Predicate<V> wanted, Comparator<V> order) {
        List<V> found = new ArrayList<>();
        for (V row : rows.values()) {
            if (wanted.test(row)) {
                found.add(row);
            }
        }
        found.sort(order);
        return found;
    }

    void put(K key, V value) {
        remember(key, rows.put(key, value));
    }

    void remove(K key) {
        remember(key, rows.remove(key));
    }

    List<K> keysWhere(Predicate<K> wanted) {
        return rows.keySet().stream().filter(wanted).collect(Collectors.toList());
    }

    void removeKeys(Predicate<K> unwanted) {
        keysWhere(unwanted).forEach(this::remove);
    }

    private void remember(K key, @Nullable V before) {
        undo.push(before == null ? () -> rows.remove(key) : () -> rows.put(key, before));
    }
}
