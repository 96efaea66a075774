package org.ubipri.prisec.keys.spi.site;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.spi.text.Fields;

/**
 * The level that a group, a user or a single device has in an environment. It is standing, or else timed, and a timed
 * one may lie over a standing one.
 *
 * @param endsAt on the key service's clock, or {@link #OPEN_ENDED}
 * @param below the standing level under a timed one. It counts outside the timed one's hours, and from its end
 */
public record Presence(
        String environment,
        Subject subject,
        AccessLevel level,
        Hours hours,
        long endsAt,
        @Nullable Presence below) {
    public static final long OPEN_ENDED = Long.MAX_VALUE;

    public Presence(String environment, Subject subject, AccessLevel level, long endsAt) {
        this(environment, subject, level, Hours.ALWAYS, endsAt, null);
    }

    public static Presence standing(String environment, Subject subject, AccessLevel level, Hours hours) {
        return new Presence(environment, subject, level, hours, OPEN_ENDED, null);
    }

    /** A standing level from the fields {@code level} and {@code during}. The caller checks for unknown ones. */
    public static Presence read(String environment, Subject subject, Fields fields) {
        return standing(environment, subject, fields.parsed("level", AccessLevel::parse), Hours.read(fields));
    }

    public boolean isTimed() {
        return endsAt != OPEN_ENDED;
    }

    /** The standing level by itself, whether or not a timed one lies over it. */
    public Optional<Presence> standing() {
        return Optional.ofNullable(isTimed() ? below : this);
    }

    /** This level with an end, over a standing one or over none. */
    public Presence until(long end, @Nullable Presence standing) {
        return new Presence(environment, subject, level, hours, end, standing);
    }

    /** This level, and then the one below it. */
    public Stream<Presence> layers() {
        return below == null ? Stream.of(this) : Stream.of(this, below);
    }

    /** Whether what it gives depends on the time of day. */
    public boolean hasHours() {
        return !hours.isAlways();
    }

    /** The first of its layers that is within its hours. */
    public Optional<Presence> countingAt(Instant time, Environment place) {
        return layers().filter(layer -> layer.hours.includes(time, place)).findFirst();
    }

    /** What {@link #read} reads. */
    public Map<String, Object> toDocument() {
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("level", level.name());
        if (hasHours()) {
            document.put("during", hours.toDocument());
        }
        return document;
    }

    /** Such as {@code BASIC during mon 08:00-18:00}. */
    public String levelInWords() {
        return level + hoursInWords();
    }

    /** Empty, or a phrase with a space before it. */
    public String hoursInWords() {
        return hasHours() ? " during " + hours : "";
    }

    public enum Kind {
        GROUP,
        USER,
        DEVICE;

        public static Kind ofPlural(String plural) {
            return valueOf(plural.substring(0, plural.length() - 1).toUpperCase(Locale.ROOT));
        }

        /** The name of their list, in a route and in a site file. */
        public String plural() {
            return name().toLowerCase(Locale.ROOT) + "s";
        }
    }

    public record Subject(Kind kind, String id) {
        public static Subject group(String id) {
            return new Subject(Kind.GROUP, id);
        }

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
