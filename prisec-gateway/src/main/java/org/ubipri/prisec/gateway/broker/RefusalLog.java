package org.ubipri.prisec.gateway.broker;

import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;

/** Tells the operator why a broker refuses the gateway, of which a CoAP device hears only a code. Thread-safe. */
final class RefusalLog {
    private static final Logger LOG = LoggerFactory.getLogger(RefusalLog.class);
    private static final long PAUSE_NANOS = Duration.ofSeconds(10).toNanos();

    private long nextAt = System.nanoTime();

    synchronized PrisecException note(PrisecException failure) {
        boolean refusal = failure.reason() != Reason.UNREACHABLE && failure.reason() != Reason.CLOSED;
        if (refusal && System.nanoTime() - nextAt >= 0) {
            nextAt = System.nanoTime() + PAUSE_NANOS;
            LOG.warn("{}: {}", failure.reason(), failure.getMessage());
        }
        return failure;
    }
}
