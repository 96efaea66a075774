package org.ubipri.prisec.keys.spi.store;

/** Ends a transaction that needs more than its plan gave it. It must reach the store, which repeats it. */
public final class LocksNeededException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public LocksNeededException() {
        super("the transaction needs more locks");
    }

    /** It is routine, and never shown. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
