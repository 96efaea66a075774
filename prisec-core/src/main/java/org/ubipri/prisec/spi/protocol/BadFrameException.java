package org.ubipri.prisec.spi.protocol;

import org.ubipri.prisec.Reason;

/** Bytes from the network cannot be accepted. That is routine, so this is checked and skips the stack trace. */
public final class BadFrameException extends Exception {
    private final Reason reason;

    public BadFrameException(Reason reason) {
        super(reason.name());
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
