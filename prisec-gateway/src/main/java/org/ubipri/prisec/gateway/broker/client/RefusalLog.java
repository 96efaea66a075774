package org.ubipri.prisec.gateway.broker.client;

import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;

/** Logs why a broker refuses the gateway, since a CoAP device is told only a code. Thread-safe. */
final class RefusalLog {
    private static final Logger LOG = LoggerFactory.getLogger(RefusalLog.class);
    private static final long PAUSE_NANOS = Duration.ofSeconds(10).toNanos();

    /** Each reason has its own pause, so that one does not hide another. */
    private final Map<Reason, Long> nextAt = new EnumMap<>(Reason.class);

    synchronized PrisecException note(PrisecException failure) {
        boolean refusal = failure.reason() != Reason.UNREACHABLE && failure.reason() != Reason.CLOSED;
        long now = System.nanoTime();
        if (refusal && now - nextAt.getOrDefault(failure.reason(), now) >= 0) {
            nextAt.put(failure.reason(), now + PAUSE_NANOS);
            LOG.warn("{}: {}", failure.reason(), failure.getMessage());
        }
        return failure;
    }
}
