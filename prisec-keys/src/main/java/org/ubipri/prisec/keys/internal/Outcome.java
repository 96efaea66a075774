package org.ubipri.prisec.keys.internal;

import java.util.function.Supplier;
import org.ubipri.prisec.PrisecException;

/** What became of one item of a batch, whose other items go on if it is refused. */
public final class Outcome<T> {
    private final Supplier<T> result;
    private final boolean refused;

    private Outcome(boolean refused, Supplier<T> result) {
        this.refused = refused;
        this.result = result;
    }

    /** Runs {@code work} now, and keeps its refusal for later. */
    static <T> Outcome<T> of(Supplier<T> work) {
        try {
            T value = work.get();
            return new Outcome<>(false, () -> value);
        } catch (PrisecException refusal) {
            return new Outcome<>(true, () -> {
                throw refusal;
            });
        }
    }

    public boolean isRefused() {
        return refused;
    }

    /** Throws {@link PrisecException}, with the reason and what would mend it, if the item was refused. */
    public T get() {
        return result.get();
    }
}
