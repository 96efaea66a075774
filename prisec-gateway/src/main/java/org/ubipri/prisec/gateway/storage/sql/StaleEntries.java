package org.ubipri.prisec.gateway.storage.sql;

import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;

/** The cache entries that some writes have outdated. It is stored as a line for each: its kind and its id. */
public final class StaleEntries {
    /** With more, it is cheaper to begin the caches anew. */
    private static final int MOST = 10_000;

    private static final String EVERYTHING = "*";

    /** The names are stored. A kind with only one entry has an empty id. */
    public enum Kind {
        POLICY,
        CALIBRATIONS,
        CHANNELS,
        ENVIRONMENT,
        DEVICE,
        LINK,
        LINK_OF_DEVICE,
        GROUPS_OF_USER,
        LEVELS_OF_SUBJECT,
        HOURS,
        KEY,
        KEYS_OF_WRITER,
        LAST_KEY_ID,
        READERS_OF_CHANNEL,
        COUNTED_LISTENERS,
        CLOCKS
    }

    public record Entry(Kind kind, String id) {}

    private final Set<Entry> entries = new HashSet<>();
    private boolean everything;

    public static StaleEntries everything() {
        StaleEntries stale = new StaleEntries();
        stale.addEverything();
        return stale;
    }

    /** What cannot be read, as from a later release, could be anything. */
    public static StaleEntries decode(String text) {
        StaleEntries stale = new StaleEntries();
        try {
            text.lines()
                    .map(line -> line.split(" ", 2))
                    .forEach(words -> stale.add(Kind.valueOf(words[0]), words.length > 1 ? words[1] : ""));
            return stale;
        } catch (IllegalArgumentException e) {
            return everything();
        }
    }

    public String encode() {
        return everything
                ? EVERYTHING
                : entries.stream().map(entry -> entry.kind() + " " + entry.id()).collect(Collectors.joining("\n"));
    }

    public void add(Kind kind, String id) {
        if (!everything && entries.add(new Entry(kind, id)) && entries.size() > MOST) {
            addEverything();
        }
    }

    public void addAll(StaleEntries more) {
        if (more.everything) {
            addEverything();
        }
        more.entries.forEach(entry -> add(entry.kind(), entry.id()));
    }

    public void addEverything() {
        everything = true;
        entries.clear();
    }

    public boolean isEverything() {
        return everything;
    }

    /** Empty if it is everything. */
    public Set<Entry> entries() {
        return entries;
    }
}
