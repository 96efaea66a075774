package org.ubipri.prisec.keys.spi;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.keys.internal.access.SiteView;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.Rekeying;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.keys.spi.store.SiteRecords;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.Ids;

/** Sets and ends levels. A timed level overrides the standing one, which is a level with no end. */
public final class Levels {
    public enum Source {
        STANDING,
        OWNER,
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
        AccessLevel standing = presence.fallbackLevel();
        return Optional.of(standing == null ? withoutOwnLevel(presence) : new Next(standing, Source.STANDING));
    }

    /**
     * Sets a standing level as a site file does. A timed level stays on top, unless the standing one changes to one that
     * is no higher: a file neither lifts a timed restriction nor leaves a demotion without effect.
     */
    public Saved putStanding(String environment, Subject subject, AccessLevel level) {
        Presence standing = new Presence(environment, subject, level, Presence.OPEN_ENDED);
        return save(site.presence(environment, subject)
                .filter(timed -> timed.isTimed()
                        && (timed.fallbackLevel() == level || !timed.level().isAtLeast(level)))
                .map(timed -> timed.over(level))
                .orElse(standing));
    }

    /** Deletes a standing level as a site file does. A timed level stays only if it is lower than what would count without it. */
    public void deleteStanding(Presence presence) {
        Presence now = new Presence(presence.environment(), presence.subject(), presence.level(), tx.now());
        if (presence.isTimed()
                && !presence.level().isAtLeast(withoutOwnLevel(now).level())) {
            save(presence.over(null));
        } else {
            remove(presence);
        }
    }

    /**
     * Someone has entered or changed level. With {@code ttlSeconds} the level overrides the standing one, or gives that
     * an end if it is the same and not BLOCKED. Without, it replaces both.
     */
    public Saved put(String environment, Subject subject, AccessLevel level, @Nullable Long ttlSeconds) {
        AccessLevel standing = site.presence(environment, subject)
                .flatMap(Presence::standing)
                .map(Presence::level)
                .orElse(null);
        // An end to a standing block would let a device have its owner's level.
        if (ttlSeconds == null || (level == AccessLevel.BLOCKED && standing == level)) {
            return save(new Presence(environment, subject, level, Presence.OPEN_ENDED));
        }
        long endsAt = tx.now() + ttlSeconds * 1000;
        return save(new Presence(environment, subject, level, endsAt, standing == level ? null : standing));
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

    private void expire(Presence timed) {
        Optional<Presence> standing = timed.standing();
        if (standing.isPresent()) {
            change(
                    "LEVEL_EXPIRED",
                    timed.subject(),
                    inWords(standing.get()) + " again",
                    () -> records.putPresence(standing.get()));
        } else {
            leave(timed, "LEVEL_EXPIRED");
        }
    }

    private Saved save(Presence presence) {
        Subject subject = presence.subject();
        site.requireEnvironment(presence.environment());
        if (subject.kind() == Presence.Kind.DEVICE) {
            site.requireDevice(subject.id());
        }
        Fields.at("user", () -> Ids.check(subject.id()));
        Saved saved = Saved.of(site.presence(presence.environment(), subject), presence);
        if (saved != Saved.UNCHANGED) {
            change("LEVEL_SET", subject, inWords(presence), () -> records.putPresence(presence));
        }
        return saved;
    }

    private void leave(Presence presence, String code) {
        Subject subject = presence.subject();
        change(
                code,
                subject,
                subject + " has no level in " + presence.environment(),
                () -> records.deletePresence(presence.environment(), subject));
    }

    /** A user's level is noted for each of their devices, so that one device's audit trail is complete. */
    private void change(String code, Subject subject, String detail, Runnable write) {
        List<String> devices = site.devicesOf(subject);
        if (devices.isEmpty()) {
            tx.audit(code, null, null, detail);
        }
        devices.forEach(device -> tx.audit(code, device, null, detail));
        rekeying.beforeChanging(subject);
        write.run();
        rekeying.applyUnlessBatching();
    }

    /** What counts at the end of this presence in its place. */
    private Next withoutOwnLevel(Presence own) {
        return Optional.of(own.subject())
                .filter(subject -> subject.kind() == Presence.Kind.DEVICE)
                .flatMap(subject -> records.device(subject.id()))
                .map(Device::owner)
                .flatMap(owner -> site.presence(own.environment(), Subject.user(owner)))
                .flatMap(owners -> owners.endsAt() > own.endsAt() ? Optional.of(owners) : owners.standing())
                .map(owners -> new Next(owners.level(), Source.OWNER))
                .orElse(new Next(AccessLevel.BLOCKED, Source.NONE));
    }

    private String inWords(Presence presence) {
        return presence.subject() + " is " + presence.level() + " in " + presence.environment()
                + (presence.isTimed() ? " for " + (presence.endsAt() - tx.now() + 999) / 1000 + " s" : "")
                + (presence.fallbackLevel() == null ? "" : ", then " + presence.fallbackLevel());
    }
}
