package org.ubipri.prisec.keys.spi.site;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.Ids;

/** Users who share levels and places on channels' lists. */
public record Group(String id, Set<String> users) {
    private static final String LIST_PREFIX = "group:";

    /** Reads what {@link #toDocument} gives. */
    public static Group read(String id, Fields fields) {
        return new Group(
                Ids.ofDocument(id, fields.only("id", "users")),
                Collections.unmodifiableSet(new TreeSet<>(fields.list("users", Ids::check))));
    }

    /** How a channel's list names the group. */
    public static String listEntry(String id) {
        return LIST_PREFIX + id;
    }

    /** The id of the group that an entry of a channel's list names, if it names one. */
    public static Optional<String> namedBy(String entry) {
        return entry.regionMatches(true, 0, LIST_PREFIX, 0, LIST_PREFIX.length())
                ? Optional.of(Text.trim(entry.substring(LIST_PREFIX.length())))
                : Optional.empty();
    }

    public Map<String, Object> toDocument() {
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("id", id);
        document.put("users", List.copyOf(users));
        return document;
    }
}
