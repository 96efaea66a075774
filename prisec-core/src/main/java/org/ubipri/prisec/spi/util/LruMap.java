package org.ubipri.prisec.spi.util;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** A map that forgets the entry used longest ago once it is full. Not thread-safe, even for reading. */
public final class LruMap<K, V> extends LinkedHashMap<K, V> {
    private final int capacity;
    private final Consumer<V> forgotten;

    public LruMap(int capacity) {
        this(capacity, value -> {});
    }

    public LruMap(int capacity, Consumer<V> forgotten) {
        super(16, 0.75f, true);
        this.capacity = capacity;
        this.forgotten = forgotten;
    }

    @Override
    protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
        if (size() <= capacity) {
            return false;
        }
        forgotten.accept(eldest.getValue());
        return true;
    }
}
