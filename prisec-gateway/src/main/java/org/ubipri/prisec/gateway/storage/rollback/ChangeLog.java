package org.ubipri.prisec.gateway.storage.rollback;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;

/**
 * The latest changes that this gateway made to the site, as lines of JSON in its data directory, so that those which a
 * database has lost can be named. Revocations have a file of their own, where no other change displaces them, and
 * timed levels one where they displace no other.
 */
public final class ChangeLog {
    public static final String CREDENTIALS_REVOKED = "CREDENTIALS_REVOKED";
    public static final String TOKEN_REVOKED = "TOKEN_REVOKED";
    public static final String RESTORED = "RESTORED";
    public static final String OLDER_DATABASE_ACCEPTED = "OLDER_DATABASE_ACCEPTED";
    public static final String CHANGE_LOST = "CHANGE_LOST";

    /** The details of LEVEL_SET and LEVEL_REMOVED. */
    public static final Pattern LEVEL_DETAIL =
            Pattern.compile("(?<kind>group|user|device) (?<id>\\S+) (has no level|is (?<level>[A-Z]+))"
                    + " in (?<environment>\\S+)( during (?<hours>[^,]+?))?(?<timed> for \\d+ s)?"
                    + "(, then (?<below>[A-Z]+)( during (?<hoursBelow>.+))?)?");

    public static final Comparator<Entry> OLDEST_FIRST = Comparator.comparing(Entry::time)
            .thenComparingLong(entry -> entry.commit().number());

    private static final Logger LOG = LoggerFactory.getLogger(ChangeLog.class);
    private static final String REVOCATIONS = "revocations.log";
    private static final String CHANGES = "changes.log";
    private static final String TIMED_LEVELS = "timed-levels.log";
    private static final String EARLIER = ".1";
    private static final List<String> FILES = List.of(
            REVOCATIONS + EARLIER, REVOCATIONS, TIMED_LEVELS + EARLIER, TIMED_LEVELS, CHANGES + EARLIER, CHANGES);
    private static final long FULL_BYTES = 8 << 20;
    private static final int LONGEST_DETAIL = 2000;

    /** Nobody would make these again. */
    private static final Set<String> LEFT_OUT = Set.of(
            "BACKUP_TAKEN",
            "LEVEL_EXPIRED",
            "HOURS_BEGAN",
            "HOURS_ENDED",
            "SIGNED_IN",
            "OSCORE_REVOKED",
            RESTORED,
            OLDER_DATABASE_ACCEPTED,
            CHANGE_LOST);

    private final Path directory;

    public record Entry(
            Commit commit,
            Instant time,
            String code,
            @Nullable String device,
            @Nullable String channel,
            String detail) {
        public boolean isRevocation() {
            return code.equals(CREDENTIALS_REVOKED) || code.equals(TOKEN_REVOKED);
        }

        private String file() {
            if (isRevocation()) {
                return REVOCATIONS;
            }
            Matcher level = LEVEL_DETAIL.matcher(detail);
            return code.equals("LEVEL_SET") && level.matches() && level.group("timed") != null ? TIMED_LEVELS : CHANGES;
        }

        private String line() {
            Map<String, Object> fields = new HashMap<>();
            fields.put("session", commit.session());
            fields.put("commit", commit.number());
            fields.put("time", time.toEpochMilli());
            fields.put("code", code);
            fields.put("detail", detail);
            Optional.ofNullable(device).ifPresent(id -> fields.put("device", id));
            Optional.ofNullable(channel).ifPresent(id -> fields.put("channel", id));
            return Json.write(fields);
        }

        /** Empty for a line that a crash cut short. Its change was never acknowledged. */
        private static Optional<Entry> parse(String line) {
            try {
                Fields fields = Fields.parse(line);
                return Optional.of(new Entry(
                        new Commit(
                                fields.number("session", 0, Long.MAX_VALUE),
                                fields.number("commit", 0, Long.MAX_VALUE)),
                        Instant.ofEpochMilli(fields.number("time", 0, Long.MAX_VALUE)),
                        fields.text("code"),
                        fields.optional("device", fields::text).orElse(null),
                        fields.optional("channel", fields::text).orElse(null),
                        fields.text("detail")));
            } catch (InvalidInputException e) {
                return Optional.empty();
            }
        }
    }

    public ChangeLog(Path directory) {
        this.directory = directory;
    }

    /** An event's detail as this log and the audit trail keep it. */
    public static String shortened(String detail) {
        return detail.length() > LONGEST_DETAIL ? detail.substring(0, LONGEST_DETAIL) + "..." : detail;
    }

    /** The changes are in force by now, and the mark will tell of their loss, so a failure here refuses nothing. */
    void append(Commit commit, List<Event> changes) {
        Instant now = Instant.now();
        Map<String, List<Entry>> byFile = changes.stream()
                .filter(change -> !LEFT_OUT.contains(change.code()))
                .map(change -> new Entry(
                        commit, now, change.code(), change.device(), change.channel(), shortened(change.detail())))
                .collect(Collectors.groupingBy(Entry::file));
        byFile.forEach((name, entries) -> {
            try {
                append(directory.resolve(name), entries);
            } catch (IOException | UncheckedIOException e) {
                LOG.warn("{} changes are missing from {}: {}", entries.size(), directory.resolve(name), e.getMessage());
            }
        });
    }

    boolean exists() {
        return FILES.stream().anyMatch(name -> Files.exists(directory.resolve(name)));
    }

    /** Oldest first. */
    public List<Entry> missingFrom(Map<Long, Long> lastCommits) {
        List<Entry> lost = new ArrayList<>();
        FILES.forEach(name -> lost.addAll(read(directory.resolve(name))));
        lost.removeIf(entry -> entry.commit().isIn(lastCommits));
        lost.sort(OLDEST_FIRST);
        return lost;
    }

    /** For entries that have been dealt with. */
    public void remove(Set<Entry> entries) {
        for (String name : FILES) {
            List<Entry> left = read(directory.resolve(name));
            if (left.removeIf(entries::contains)) {
                DataDirectory.replace(directory.resolve(name), draft -> writeAtEnd(draft, left));
            }
        }
    }

    private static void append(Path file, List<Entry> entries) throws IOException {
        if (file.toFile().length() > FULL_BYTES) {
            Files.move(file, file.resolveSibling(file.getFileName() + EARLIER), StandardCopyOption.ATOMIC_MOVE);
        }
        if (!Files.exists(file)) {
            DataDirectory.replace(file, empty -> {});
        }
        writeAtEnd(file, entries);
    }

    /** The line break comes first, so that a line which was cut short does not corrupt the next. */
    private static void writeAtEnd(Path file, List<Entry> entries) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.APPEND)) {
            OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel));
            for (Entry entry : entries) {
                out.write(("\n" + entry.line()).getBytes(UTF_8));
            }
            out.flush();
            channel.force(false);
        }
    }

    private static List<Entry> read(Path file) {
        try {
            return (Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "")
                    .lines()
                    .flatMap(line -> Entry.parse(line).stream())
                    .collect(Collectors.toCollection(ArrayList::new));
        } catch (IOException e) {
            throw DataDirectory.unusable(file, e);
        }
    }
}
