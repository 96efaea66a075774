package org.ubipri.prisec.spi.util;

/** Searches an exception's chain of causes. */
public final class Causes {
    private Causes() {}

    /** Whether the failure or any of its causes is of that kind. */
    public static boolean causedBy(Throwable failure, Class<? extends Throwable> kind) {
        Throwable cause = failure.getCause();
        return kind.isInstance(failure) || (cause != null && causedBy(cause, kind));
    }
}
