package org.ubipri.prisec.keys.internal;

import java.util.function.Supplier;
import org.ubipri.prisec.PrisecException;

/** What became of one item of a batch, whose other items go on if it is refused. */
public final class Outcome<T> {
    private final Supplier<T> result;

    private Outcome(Supplier<T> result) {
        this.result = result;
    }

    /** Runs {@code work} now, and keeps its refusal for later. */
    static <T> Outcome<T> of(Supplier<T> work) {
        try {
            T value = work.get();
            return new Outcome<>(() -> value);
        } catch (PrisecException refusal) {
            return new Outcome<>(() -> {
                throw refusal;
            });
        }
    }

    /** Throws {@link PrisecException}, with the reason and what would mend it, if the item was refused. */
    public T get() {
        return result.get();
    }
}
