package org.ubipri.prisec.gateway;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Marker;
import org.ubipri.prisec.spi.util.LruMap;
import org.ubipri.prisec.spi.util.TokenBucket;

/**
 * Keeps peers from filling the log through the code that reads the network. A warning or an error of one kind is written
 * five times and then once a minute, after a line that says how many were left out.
 */
final class LogThrottle extends TurboFilter {
    private static final List<String> NETWORK_LOGGERS = List.of(
            "io.netty.",
            "org.apache.",
            "org.eclipse.californium.",
            "org.ubipri.prisec.coap.",
            "org.ubipri.prisec.gateway.broker.");

    private static final int BURST = 5;
    private static final int KINDS_REMEMBERED = 1000;

    /** As long as the code that starts each of Artemis's messages. What follows may have the peer's address in it. */
    private static final int KIND_PREFIX_LENGTH = 9;

    private final Map<String, Kind> kinds = new LruMap<>(KINDS_REMEMBERED);
    private final LongSupplier millis;

    private static final class Kind {
        private final TokenBucket lines;
        private long leftOut;

        Kind(long now) {
            lines = new TokenBucket(1, BURST, now);
        }
    }

    LogThrottle(LongSupplier millis) {
        this.millis = millis;
    }

    @Override
    public FilterReply decide(
            @Nullable Marker marker,
            Logger logger,
            Level level,
            @Nullable String format,
            Object @Nullable [] values,
            @Nullable Throwable cause) {
        // The format is null when a caller only asks whether the level is enabled.
        if (format == null
                || !level.isGreaterOrEqual(Level.WARN)
                || !level.isGreaterOrEqual(logger.getEffectiveLevel())
                || NETWORK_LOGGERS.stream().noneMatch(logger.getName()::startsWith)) {
            return FilterReply.NEUTRAL;
        }
        long leftOut = tryWrite(logger.getName() + format.substring(0, Math.min(format.length(), KIND_PREFIX_LENGTH)));
        if (leftOut > 0) {
            logger.getLoggerContext()
                    .getLogger(LogThrottle.class)
                    .warn("{} lines like the next were left out", leftOut);
        }
        return leftOut < 0 ? FilterReply.DENY : FilterReply.NEUTRAL;
    }

    /** Returns how many lines were left out before this one, or -1 if it is to be left out too. */
    private synchronized long tryWrite(String name) {
        // To the bucket, a minute is a second.
        long now = millis.getAsLong() / 60;
        Kind kind = kinds.computeIfAbsent(name, any -> new Kind(now));
        if (!kind.lines.tryTake(now)) {
            kind.leftOut++;
            return -1;
        }
        long leftOut = kind.leftOut;
        kind.leftOut = 0;
        return leftOut;
    }
}
