package org.ubipri.prisec.gateway.util;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Gives the failures of futures without their wrapping. */
public final class Futures {
    private Futures() {}

    /** The failure itself, which a dependent stage is given inside a {@link CompletionException}. */
    public static @Nullable Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException ? failure.getCause() : failure;
    }

    /** Waits for work on another thread, and fails as that did. */
    public static <T> T outcomeOf(CompletableFuture<T> work) {
        try {
            return work.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }
}
