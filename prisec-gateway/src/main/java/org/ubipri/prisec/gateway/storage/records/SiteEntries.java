package org.ubipri.prisec.gateway.storage.records;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;

/** Remembers which entries of the site came from which file. Several files can have the same entry. */
public record SiteEntries(Sql sql) {
    private static final String IS_ENTRY = "kind = ? AND id = ? AND environment = ?";

    public enum Kind {
        POLICY,
        ENVIRONMENT,
        DEVICE,
        GROUP,
        CHANNEL,
        GROUP_LEVEL,
        USER_LEVEL,
        DEVICE_LEVEL
    }

    /** Names an entry. Only a level has an {@code environment}. */
    public record Ref(Kind kind, String id, String environment) {
        public static Ref of(Kind kind, String id) {
            return new Ref(kind, id, "");
        }

        public static Ref ofLevel(String environment, Subject subject) {
            Kind kind = switch (subject.kind()) {
                case GROUP -> Kind.GROUP_LEVEL;
                case USER -> Kind.USER_LEVEL;
                case DEVICE -> Kind.DEVICE_LEVEL;
            };
            return new Ref(kind, subject.id(), environment);
        }

        public boolean isLevel() {
            return !environment.isEmpty();
        }

        /** Of a level. */
        public Subject subject() {
            return switch (kind) {
                case GROUP_LEVEL -> Subject.group(id);
                case USER_LEVEL -> Subject.user(id);
                default -> Subject.device(id);
            };
        }
    }

    /** Each of the file's entries, with whether no other file has applied it since. */
    public Map<Ref, Boolean> of(String file) {
        return sql.map(
                "SELECT * FROM site_entries WHERE file = ?",
                row -> new Ref(Kind.valueOf(row.text("kind")), row.text("id"), row.text("environment")),
                row -> row.flag("latest"),
                file);
    }

    public List<String> filesWith(Ref entry) {
        List<String> files = sql.texts(
                "SELECT file FROM site_entries WHERE " + IS_ENTRY, entry.kind(), entry.id(), entry.environment());
        Collections.sort(files);
        return files;
    }

    /** For entries that the file has not had. Call {@link #markLatest} next. */
    public void add(List<Ref> entries, String file) {
        sql.updateEach(
                "INSERT INTO site_entries (file, kind, id, environment, latest) VALUES (?, ?, ?, ?, TRUE)",
                rowsOf(entries, file));
    }

    /** Notes that this file has applied the entries last. */
    public void markLatest(List<Ref> entries, String file) {
        sql.updateEach(
                "UPDATE site_entries SET latest = NOT latest WHERE latest <> (file = ?) AND " + IS_ENTRY,
                rowsOf(entries, file));
    }

    /** The CONCAT keeps PostgreSQL from searching all of the file's entries for each one. */
    public void release(List<Ref> entries, String file) {
        sql.updateEach("DELETE FROM site_entries WHERE CONCAT(file, '') = ? AND " + IS_ENTRY, rowsOf(entries, file));
    }

    /** For an entry that is deleted, since whoever makes it again is its new source. */
    void forget(Ref entry) {
        sql.update("DELETE FROM site_entries WHERE " + IS_ENTRY, entry.kind(), entry.id(), entry.environment());
    }

    private static List<Object[]> rowsOf(List<Ref> entries, String file) {
        return entries.stream()
                .map(entry -> new Object[] {file, entry.kind(), entry.id(), entry.environment()})
                .toList();
    }
}
