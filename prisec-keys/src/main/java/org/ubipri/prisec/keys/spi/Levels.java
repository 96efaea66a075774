package org.ubipri.prisec.keys.spi;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.keys.internal.access.LevelLookup;
import org.ubipri.prisec.keys.internal.access.LevelLookup.Moment;
import org.ubipri.prisec.keys.internal.access.SiteView;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.Rekeying;
import org.ubipri.prisec.keys.spi.site.Hours;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.keys.spi.store.HoursRecords.Review;
import org.ubipri.prisec.keys.spi.store.SiteRecords;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.Ids;

/** Sets and ends levels. A timed level overrides the standing one, which is a level with no end. */
public final class Levels {
    public enum Source {
        STANDING,
        OWNER,
        GROUP,
        NONE
    }

    /** What counts once a timed level has ended, if nothing changes before. */
    public record Next(AccessLevel level, Source source) {}

    private final KeyTransaction tx;
    private final SiteView site;
    private final SiteRecords records;
    private final Rekeying rekeying;

    Levels(KeyTransaction tx, Rekeying rekeying) {
        this.tx = tx;
        this.site = tx.site();
        this.records = tx.records();
        this.rekeying = rekeying;
    }

    /** Ends the timed levels whose time has come. */
    static void expireDue(KeyTransaction tx) {
        List<Presence> ended = tx.records().presencesEndedBy(tx.now());
        if (!ended.isEmpty()) {
            Rekeying rekeying = new Rekeying(tx);
            // A device's level and its owner's may end at once, and the state in between is nobody's intent.
            rekeying.batch(() -> ended.forEach(new Levels(tx, rekeying)::expire));
        }
    }

    /** Empty for a level with no end. */
    public Optional<Next> after(Presence presence) {
        if (!presence.isTimed()) {
            return Optional.empty();
        }
        Instant end = tx.hoursClock().now(tx.records()).plusMillis(presence.endsAt() - tx.now());
        Presence next = site.at(new Moment(end, presence.endsAt()))
                .levels()
                .counting(presence.subject())
                .get(presence.environment());
        if (next == null) {
            return Optional.of(new Next(AccessLevel.BLOCKED, Source.NONE));
        }
        Source inherited = next.subject().kind() == Presence.Kind.GROUP ? Source.GROUP : Source.OWNER;
        return Optional.of(
                new Next(next.level(), next.subject().equals(presence.subject()) ? Source.STANDING : inherited));
    }

    /** The levels of its owner and of groups that would count there, at some time, if the subject had none of its own. */
    public List<Presence> hiddenBy(String environment, Subject subject) {
        List<Presence> others = site.levels().entriesFor(subject);
        others.removeIf(
                entry -> entry.subject().equals(subject) || !entry.environment().equals(environment));
        return LevelLookup.possibleAmong(others);
    }

    /**
     * Sets a standing level as a site file does. A timed level stays on top, unless the standing one changes to one that
     * is no higher: a file neither lifts a timed restriction nor leaves a demotion without effect.
     */
    public Saved putStanding(Presence standing) {
        return save(site.presence(standing.environment(), standing.subject())
                .filter(timed -> timed.isTimed()
                        && (standing.equals(timed.below())
                                || !timed.level().isAtLeast(standing.level())
                                || (timed.level() == AccessLevel.BLOCKED && standing.hasHours())))
                .map(timed -> timed.until(timed.endsAt(), standing))
                .orElse(standing));
    }

    /** Deletes a standing level as a site file does. A timed level stays only if it is lower than one that it hides. */
    public void deleteStanding(Presence presence) {
        if (presence.isTimed() && restricts(presence)) {
            save(presence.until(presence.endsAt(), null));
        } else {
            remove(presence);
        }
    }

    public Saved put(String environment, Subject subject, AccessLevel level, @Nullable Long ttlSeconds) {
        return put(Presence.standing(environment, subject, level, Hours.ALWAYS), ttlSeconds);
    }

    /**
     * Someone has entered or changed level. With {@code ttlSeconds} the level overrides the standing one, or gives that
     * an end if it is the same and not BLOCKED. Without, it replaces both.
     */
    public Saved put(Presence given, @Nullable Long ttlSeconds) {
        Presence standing = site.presence(given.environment(), given.subject())
                .flatMap(Presence::standing)
                .orElse(null);
        boolean same = given.equals(standing);
        // An end to a standing block would let a device have its owner's level.
        if (ttlSeconds == null || (same && given.level() == AccessLevel.BLOCKED)) {
            return save(given);
        }
        return save(given.until(tx.now() + ttlSeconds * 1000, same ? null : standing));
    }

    /** Users are not registered, so any id can be one. */
    public void requireSubject(Subject subject) {
        switch (subject.kind()) {
            case GROUP -> site.requireGroup(subject.id());
            case USER -> Fields.at("user", () -> Ids.check(subject.id()));
            case DEVICE -> site.requireDevice(subject.id());
        }
    }

    /** Deletes both the timed and the standing level, and returns whether there was any. */
    public boolean delete(String environment, Subject subject) {
        Optional<Presence> presence = site.presence(environment, subject);
        presence.ifPresent(this::remove);
        return presence.isPresent();
    }

    void remove(Presence presence) {
        leave(presence, "LEVEL_REMOVED");
    }

    /** Makes a change to an environment's time zone or holidays, which moves the hours of its levels. */
    void moveHours(String environment, Runnable write) {
        List<Presence> withHours = new ArrayList<>(records.presencesIn(environment));
        withHours.removeIf(presence -> !presence.hasHours());
        if (!withHours.isEmpty()) {
            tx.hoursClock().advance(tx.records());
        }
        withHours.forEach(presence -> rekeying.beforeChanging(presence.subject()));
        write.run();
        withHours.forEach(this::scheduleReview);
    }

    private void expire(Presence timed) {
        Optional<Presence> standing = timed.standing();
        if (standing.isPresent()) {
            store("LEVEL_EXPIRED", standing.get(), inWords(standing.get()) + " again");
        } else {
            leave(timed, "LEVEL_EXPIRED");
        }
    }

    private Saved save(Presence presence) {
        Subject subject = presence.subject();
        site.requireEnvironment(presence.environment());
        requireSubject(subject);
        Saved saved = Saved.of(site.presence(presence.environment(), subject), presence);
        if (saved != Saved.UNCHANGED) {
            store("LEVEL_SET", presence, inWords(presence));
        }
        return saved;
    }

    private void store(String code, Presence presence, String detail) {
        if (presence.hasHours()) {
            tx.hoursClock().advance(tx.records());
        }
        change(code, presence.subject(), detail, () -> {
            records.putPresence(presence);
            scheduleReview(presence);
        });
    }

    private void scheduleReview(Presence presence) {
        if (presence.hasHours()) {
            Instant time = Instant.ofEpochMilli(records.hours().time());
            records.hours().put(Review.of(presence, time, site.requireEnvironment(presence.environment())));
        }
    }

    private void leave(Presence presence, String code) {
        Subject subject = presence.subject();
        change(
                code,
                subject,
                subject + " has no level in " + presence.environment(),
                () -> records.deletePresence(presence.environment(), subject));
    }

    private void change(String code, Subject subject, String detail, Runnable write) {
        tx.audit(code, subject, detail);
        rekeying.beforeChanging(subject);
        write.run();
        rekeying.applyUnlessBatching();
    }

    /** Whether someone would have a higher level without it, at some hour. */
    private boolean restricts(Presence presence) {
        if (presence.subject().kind() == Presence.Kind.GROUP) {
            return presence.level() == AccessLevel.BLOCKED;
        }
        return hiddenBy(presence.environment(), presence.subject()).stream()
                .anyMatch(layer -> !presence.level().isAtLeast(layer.level()));
    }

    private String inWords(Presence presence) {
        Presence below = presence.below();
        return presence.subject() + " is " + presence.level() + " in " + presence.environment()
                + presence.hoursInWords()
                + (presence.isTimed() ? " for " + (presence.endsAt() - tx.now() + 999) / 1000 + " s" : "")
                + (below == null ? "" : ", then " + below.levelInWords());
    }
}
