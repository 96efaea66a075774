package org.ubipri.prisec.keys.spi.site;

import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessLevel;

/**
 * The level that a user or a single device has in an environment. It is standing, or else timed, and a timed one may lie
 * over a standing one.
 *
 * @param endsAt on the key service's clock, or {@link #OPEN_ENDED}
 * @param fallbackLevel the level that counts again at {@code endsAt}, if any
 */
public record Presence(
        String environment,
        Subject subject,
        AccessLevel level,
        long endsAt,
        @Nullable AccessLevel fallbackLevel) {
    public static final long OPEN_ENDED = Long.MAX_VALUE;

    public Presence(String environment, Subject subject, AccessLevel level, long endsAt) {
        this(environment, subject, level, endsAt, null);
    }

    public boolean isTimed() {
        return endsAt != OPEN_ENDED;
    }

    /** The standing level by itself, whether or not a timed one lies over it. */
    public Optional<Presence> standing() {
        return Optional.ofNullable(isTimed() ? fallbackLevel : level)
                .map(standing -> new Presence(environment, subject, standing, OPEN_ENDED));
    }

    /** This timed level over another standing one, or over none. */
    public Presence over(@Nullable AccessLevel standing) {
        return new Presence(environment, subject, level, endsAt, standing);
    }

    public enum Kind {
        USER,
        DEVICE
    }

    public record Subject(Kind kind, String id) {
        public static Subject user(String id) {
            return new Subject(Kind.USER, id);
        }

        public static Subject device(String id) {
            return new Subject(Kind.DEVICE, id);
        }

        @Override
        public String toString() {
            return kind.name().toLowerCase(Locale.ROOT) + " " + id;
        }
    }
}
