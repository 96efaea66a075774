package org.ubipri.prisec.keys.spi.site;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.spi.protocol.ChannelKind;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.suite.Suite;

/**
 * A topic pattern in an environment, with the least level needed to write and to read it.
 *
 * @param protectAs the level that decides the strength of its keys, in place of the writer's or {@code read}
 * @param writers the only devices, owners and groups that may write; null for any
 * @param readers likewise for reading
 * @param givenProveWriter null in a document that leaves it out, until the channel is saved
 * @param givenSeconds the durations that were set, by field; the others follow the kind, even when that changes
 */
public record Channel(
        String id,
        String environment,
        ChannelPattern topic,
        ChannelKind kind,
        AccessLevel write,
        AccessLevel read,
        @Nullable AccessLevel protectAs,
        @Nullable Set<String> writers,
        @Nullable Set<String> readers,
        @Nullable Set<Suite> suites,
        @Nullable Boolean givenProveWriter,
        Map<String, Integer> givenSeconds) {
    /** A broker that withholds hints gains at most one lease. */
    private static final int DEFAULT_LEASE_SECONDS = 60;

    private static final int DAY_SECONDS = 86_400;

    /** Reads what {@link #toDocument} gives. */
    public static Channel read(String id, Fields fields) {
        fields.only(
                "id",
                "environment",
                "topic",
                "except",
                "kind",
                "write",
                "read",
                "protectAs",
                "writers",
                "readers",
                "suites",
                "proveWriter",
                "leaseSeconds",
                "rekeySeconds",
                "retentionSeconds");
        String environment = fields.parsed("environment", Ids::check);
        ChannelPattern topic = ChannelPattern.read(fields);
        ChannelKind kind = fields.parsed("kind", ChannelKind::parse);
        return new Channel(
                Ids.ofDocument(id, fields),
                environment,
                topic,
                kind,
                fields.parsed("write", Channel::level),
                fields.parsed("read", Channel::level),
                fields.optionalParsed("protectAs", Channel::level).orElse(null),
                ids(fields, "writers"),
                ids(fields, "readers"),
                SuiteLists.read(fields),
                fields.optional("proveWriter", fields::flag).orElse(null),
                seconds(fields));
    }

    /** Whether its keys are proven, so that no reader can seal in a writer's name. */
    public boolean proveWriter() {
        return !Boolean.FALSE.equals(givenProveWriter);
    }

    /** This channel, with {@code proveWriter} filled in if it was left out. */
    public Channel orProveWriter(boolean ifLeftOut) {
        boolean prove = givenProveWriter == null ? ifLeftOut : givenProveWriter;
        return new Channel(
                id, environment, topic, kind, write, read, protectAs, writers, readers, suites, prove, givenSeconds);
    }

    public int leaseSeconds() {
        return givenSeconds.getOrDefault("leaseSeconds", DEFAULT_LEASE_SECONDS);
    }

    /** Readers coming and going retire a key no sooner than this after its creation. */
    public int rekeySeconds() {
        return givenSeconds.getOrDefault("rekeySeconds", 0);
    }

    public int retentionSeconds() {
        return givenSeconds.getOrDefault("retentionSeconds", kind.defaultRetentionSeconds());
    }

    /** Whether {@code other} is another channel that shares a topic with this one. */
    public boolean overlaps(Channel other) {
        return !id.equals(other.id) && topic.all().overlaps(other.topic.all());
    }

    public AccessLevel leastLevel(Role role) {
        return role == Role.WRITER ? write : read;
    }

    public @Nullable Set<String> listed(Role role) {
        return role == Role.WRITER ? writers : readers;
    }

    /** Whether the list for this role has the id. */
    public boolean lists(Role role, String name) {
        Set<String> listed = listed(role);
        return listed != null && listed.contains(name);
    }

    /** The ids of the groups on either list. */
    public Set<String> groups() {
        Set<String> groups = new TreeSet<>();
        for (Role role : Role.values()) {
            Objects.requireNonNullElse(listed(role), Set.<String>of())
                    .forEach(entry -> Group.namedBy(entry).ifPresent(groups::add));
        }
        return groups;
    }

    /** With these entries taken off both lists. A list that becomes empty stays, and admits nobody. */
    public Channel without(Set<String> names) {
        return new Channel(
                id,
                environment,
                topic,
                kind,
                write,
                read,
                protectAs,
                without(writers, names),
                without(readers, names),
                suites,
                givenProveWriter,
                givenSeconds);
    }

    /** The level whose minimum strength applies to the keys of a writer at {@code writerLevel}. */
    public AccessLevel protection(AccessLevel writerLevel) {
        if (protectAs != null) {
            return protectAs;
        }
        return writerLevel.isAtLeast(read) ? writerLevel : read;
    }

    public Map<String, Object> toDocument() {
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("id", id);
        document.put("environment", environment);
        document.putAll(topic.toDocument());
        document.put("kind", kind.toString());
        document.put("write", write.name());
        document.put("read", read.name());
        if (protectAs != null) {
            document.put("protectAs", protectAs.name());
        }
        if (writers != null) {
            document.put("writers", List.copyOf(writers));
        }
        if (readers != null) {
            document.put("readers", List.copyOf(readers));
        }
        if (suites != null) {
            document.put("suites", SuiteLists.write(suites));
        }
        document.put("proveWriter", proveWriter());
        document.putAll(givenSeconds);
        return document;
    }

    private static @Nullable Set<String> without(@Nullable Set<String> listed, Set<String> names) {
        if (listed == null) {
            return null;
        }
        Set<String> rest = new TreeSet<>(listed);
        rest.removeIf(names::contains);
        return Collections.unmodifiableSet(rest);
    }

    private static AccessLevel level(String name) {
        AccessLevel level = AccessLevel.parse(name);
        if (level == AccessLevel.BLOCKED) {
            throw new InvalidInputException("BLOCKED gets nothing; the lowest level that a channel can name is GUEST");
        }
        return level;
    }

    private static @Nullable Set<String> ids(Fields fields, String name) {
        return fields.has(name)
                ? Collections.unmodifiableSet(new TreeSet<>(fields.list(name, Channel::listEntry)))
                : null;
    }

    private static String listEntry(String entry) {
        return Group.namedBy(entry).map(Ids::check).map(Group::listEntry).orElseGet(() -> Ids.check(entry));
    }

    private static Map<String, Integer> seconds(Fields fields) {
        Map<String, Integer> given = new TreeMap<>();
        readSeconds(fields, "leaseSeconds", 1, 366 * DAY_SECONDS, given);
        readSeconds(fields, "rekeySeconds", 0, DAY_SECONDS, given);
        readSeconds(fields, "retentionSeconds", 1, Integer.MAX_VALUE, given);
        return Collections.unmodifiableMap(given);
    }

    private static void readSeconds(Fields fields, String name, int least, int most, Map<String, Integer> given) {
        fields.optionalNumber(name, least, most).ifPresent(seconds -> given.put(name, seconds.intValue()));
    }
}
