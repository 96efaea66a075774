package org.ubipri.prisec.keys.internal;

import java.util.Optional;

/**
 * The sequences of one run that have registered for messages, so that a replayed LISTEN cannot aim them elsewhere.
 * An OSCORE context keeps its sequence numbers in the same way.
 *
 * @param recent bit n stands for the sequence {@code highest - n}
 * @param seenAt when the run last registered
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
