package org.ubipri.prisec.keys.spi.store;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;

/** A result or a refusal. As a value, a refusal undoes neither its line in the audit trail nor the rest of its batch. */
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
            return refused(refusal);
        }
    }

    public static <T> Outcome<T> refused(PrisecException refusal) {
        return new Outcome<>(refusal.reason(), () -> {
            throw refusal;
        });
    }

    /** Null if it was not refused. */
    public @Nullable Reason refusal() {
        return refusal;
    }

    /** Throws {@link PrisecException}, with the reason and its remedy, if the item was refused. */
    public T get() {
        return result.get();
    }
}
