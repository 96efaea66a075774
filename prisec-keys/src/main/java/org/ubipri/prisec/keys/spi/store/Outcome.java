package org.ubipri.prisec.keys.spi.store;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;

/** What became of one item of a batch, whose other items go on if it is refused. */
public final class Outcome<T> {
    private final Supplier<T> result;
    private final @Nullable Reason refusal;

    private Outcome(@Nullable Reason refusal, Supplier<T> result) {
        this.refusal = refusal;
        this.result = result;
    }

    /** Runs {@code work} now, and keeps its refusal for later. */
    public static <T> Outcome<T> of(Supplier<T> work) {
        try {
            T value = work.get();
            return new Outcome<>(null, () -> value);
        } catch (PrisecException refusal) {
            return new Outcome<>(refusal.reason(), () -> {
                throw refusal;
            });
        }
    }

    /** Null if it was not refused. */
    public @Nullable Reason refusal() {
        return refusal;
    }

    /** Throws {@link PrisecException}, with the reason and what would mend it, if the item was refused. */
    public T get() {
        return result.get();
    }
}
