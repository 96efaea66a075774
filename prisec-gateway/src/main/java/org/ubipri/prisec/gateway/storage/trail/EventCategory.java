package org.ubipri.prisec.gateway.storage.trail;

import java.util.regex.Pattern;
import org.ubipri.prisec.keys.spi.store.Event;

/**
 * Each has its own limit, so no flood of one displaces another, and its own chain, so pruning only ever shortens a chain
 * from its start. The ordinals are stored.
 */
public enum EventCategory {
    ROUTINE,
    CHANGES,
    /** A presence service keeps renewing them, and hours begin and end every day. */
    TIMED_LEVELS,
    /** Revoking one device revokes each of its keys, so these could displace the very change that caused them. */
    REVOCATIONS,
    REFUSALS,
    FAILED_LOGINS,
    /** Records of tampering whose other traces are gone. */
    BREAKS;

    static final String TRAIL_BROKEN = "TRAIL_BROKEN";

    private static final Pattern TIMED = Pattern.compile(" in .* for .* s");

    static EventCategory of(EventRow event) {
        return switch (event.code()) {
            case TRAIL_BROKEN -> BREAKS;
            case Event.LOGIN_FAILED -> FAILED_LOGINS;
            case "LEVEL_EXPIRED", "HOURS_BEGAN", "HOURS_ENDED" -> TIMED_LEVELS;
            case "LEVEL_SET" -> TIMED.matcher(event.detail()).find() ? TIMED_LEVELS : CHANGES;
            case "BY_HAND" -> CHANGES;
            default ->
                switch (event.type()) {
                    case "CHANGE" -> CHANGES;
                    case "REVOCATION" -> REVOCATIONS;
                    case "REFUSAL" -> REFUSALS;
                    default -> ROUTINE;
                };
        };
    }
}
