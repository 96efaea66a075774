package org.ubipri.prisec.keys.spi.store;

import java.util.Optional;

/**
 * A replay window of 64 sequence numbers, as an OSCORE context has.
 *
 * @param recent bit n stands for the sequence {@code highest - n}
 * @param seenAt when it last took a number
 */
public record SequenceWindow(long highest, long recent, long seenAt) {
    public static final SequenceWindow NONE = new SequenceWindow(-1, 0, 0);

    /** Empty if the sequence has been used, or is too old to tell. */
    public Optional<SequenceWindow> adding(long sequence, long now) {
        long behind = highest - sequence;
        if (behind < 0) {
            return Optional.of(new SequenceWindow(sequence, (-behind < Long.SIZE ? recent << -behind : 0) | 1, now));
        }
        if (behind >= Long.SIZE || ((recent >>> behind) & 1) != 0) {
            return Optional.empty();
        }
        return Optional.of(new SequenceWindow(highest, recent | (1L << behind), now));
    }
}
