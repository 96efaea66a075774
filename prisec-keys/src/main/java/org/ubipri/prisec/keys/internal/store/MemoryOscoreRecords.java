package org.ubipri.prisec.keys.internal.store;

import java.util.Deque;
import java.util.Optional;
import org.ubipri.prisec.keys.spi.store.OscoreRecords;
import org.ubipri.prisec.keys.spi.store.SequenceWindow;

/** The part of {@link MemoryStore} that holds OSCORE contexts. */
final class MemoryOscoreRecords implements OscoreRecords {
    private final MemoryTable<String, Context> contexts;
    private final MemoryTable<Long, Keyed> secrets;
    private final MemoryTable<Long, SequenceWindow> windows;

    MemoryOscoreRecords(Deque<Runnable> undo) {
        contexts = new MemoryTable<>(undo);
        secrets = new MemoryTable<>(undo);
        windows = new MemoryTable<>(undo);
    }

    @Override
    public Optional<Context> of(String device) {
        return contexts.get(device);
    }

    @Override
    public Optional<Keyed> numbered(long number) {
        return secrets.get(number);
    }

    @Override
    public void add(Keyed keyed) {
        Context context = keyed.context();
        contexts.put(context.device(), context);
        secrets.put(context.number(), keyed);
        putWindow(context, SequenceWindow.NONE);
    }

    @Override
    public void delete(Context context) {
        contexts.remove(context.device());
        secrets.remove(context.number());
        windows.remove(context.number());
    }

    @Override
    public Optional<SequenceWindow> window(Context context) {
        return windows.get(context.number());
    }

    @Override
    public void putWindow(Context context, SequenceWindow window) {
        windows.put(context.number(), window);
    }
}
