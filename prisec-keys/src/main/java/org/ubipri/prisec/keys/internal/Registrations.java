package org.ubipri.prisec.keys.internal;

import java.util.Optional;

/**
 * A replay window of 64 sequence numbers, as an OSCORE context has.
 *
 * @param recent bit n stands for the sequence {@code highest - n}
 * @param seenAt when it last took a number
 */
public record Registrations(long highest, long recent, long seenAt) {
    public static final Registrations NONE = new Registrations(-1, 0, 0);

    /** Empty if the sequence has been used, or is too old to tell. */
    public Optional<Registrations> adding(long sequence, long now) {
        long behind = highest - sequence;
        if (behind < 0) {
            return Optional.of(new Registrations(sequence, (-behind < Long.SIZE ? recent << -behind : 0) | 1, now));
        }
        if (behind >= Long.SIZE || ((recent >>> behind) & 1) != 0) {
            return Optional.empty();
        }
        return Optional.of(new Registrations(highest, recent | (1L << behind), now));
    }
}
