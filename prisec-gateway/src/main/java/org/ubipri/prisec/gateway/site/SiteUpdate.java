package org.ubipri.prisec.gateway.site;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.gateway.access.ProofChange;
import org.ubipri.prisec.gateway.site.SiteFile.Entry;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Group;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.ProgressListener;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.spi.PolicyFormat;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.text.Fields;

/** Saves what a file holds, within one transaction, and notes what that changed. */
final class SiteUpdate {
    private final Site site;
    private final Store.Transaction records;
    private final ProgressListener progress;
    private final List<Resource> changes = new ArrayList<>();
    private final List<Map<String, Object>> credentials = new ArrayList<>();
    private final List<String> withoutCredentials = new ArrayList<>();
    private final List<String> hadCredentials = new ArrayList<>();
    private final List<String> enrolling = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    private int unchanged;

    private SiteUpdate(Site site, SiteFile file, boolean issueCredentials, MissingEntries missing) {
        this.site = site;
        this.progress = site.progress();
        this.records = site.records();
        List<ProofChange> proofChanges = file.channels.stream()
                .flatMap(entry -> ProofChange.ofSaving(entry.value(), site).stream())
                .toList();
        missing.beforeSaving();
        site.batch(() -> {
            save(file);
            missing.whileSaving();
        });
        missing.afterSaving();
        changes.addAll(missing.changes());
        warnings.addAll(missing.warnings());
        warnings.addAll(MistakenNames.in(file, records));
        warnings.addAll(unsetTimeZones(file));
        proofChanges.forEach(change -> warnings.addAll(change.warnings()));
        List<Entry<Device>> lacking = lackingCredentials(file);
        if (!issueCredentials) {
            lacking.forEach(entry -> withoutCredentials.add(entry.value().id()));
        } else if (!lacking.isEmpty()) {
            issueCredentials(lacking);
        }

        if (issueCredentials && !enrolling.isEmpty()) {
            warnings.add("devices that wait for their enrolment, such as " + enrolling.get(0)
                    + ", get their credentials with a code, and got none now");
        }
    }

    /** Returns the report. A dry run lists the undecided missing entries in it, where the real one refuses. */
    static Resource apply(Site site, SiteFile file, MissingEntries missing, boolean issueCredentials, boolean dryRun) {
        List<Resource> undecided = missing.undecided();
        if (!undecided.isEmpty() && !dryRun) {
            throw missing.refusal();
        }
        try {
            return new SiteUpdate(site, file, issueCredentials, missing)
                    .report(dryRun)
                    .with("missing", undecided);
        } catch (InvalidInputException fault) {
            // A missing entry may be what is in the way, as a renamed channel is.
            throw undecided.isEmpty() ? fault : missing.refusal();
        }
    }

    private Resource report(boolean dryRun) {
        return new Resource()
                .with("dryRun", dryRun)
                .with("changes", changes)
                .with("unchanged", unchanged)
                .with("keysRetired", site.count(Event.Type.RETIREMENT))
                .with("keysRevoked", site.count(Event.Type.REVOCATION))
                .with("credentials", dryRun ? List.of() : credentials)
                .with("withoutCredentials", withoutCredentials)
                .with("hadCredentials", hadCredentials)
                .with("warnings", warnings);
    }

    private List<String> unsetTimeZones(SiteFile file) {
        Set<String> given = file.environments.stream()
                .map(Entry::value)
                .filter(place -> place.givenTimeZone() != null)
                .map(Environment::id)
                .collect(Collectors.toSet());
        return file.levels.stream()
                .map(Entry::value)
                .filter(Presence::hasHours)
                .map(Presence::environment)
                .distinct()
                .filter(id -> site.requireEnvironment(id).givenTimeZone() == null && !given.contains(id))
                .map(id -> "environment " + id + " has no timeZone, so the hours of its levels are in UTC")
                .toList();
    }

    /** Those that have none, and do not wait for their enrolment. */
    private List<Entry<Device>> lackingCredentials(SiteFile file) {
        List<Entry<Device>> lacking = new ArrayList<>();
        progress.forEach("checking credentials", file.devices, entry -> {
            String id = entry.value().id();
            if (records.linkOf(id).isPresent()) {
                hadCredentials.add(id);
            } else if (records.oscore().of(id).isEmpty()) {
                if (site.credentials().awaitEnrolment(id)) {
                    enrolling.add(id);
                } else {
                    lacking.add(entry);
                }
            }
        });
        return lacking;
    }

    private void issueCredentials(List<Entry<Device>> devices) {
        Function<String, DeviceSecrets> issuer = site.credentials().firstIssuer(devices.size());
        site.batch(() -> progress.forEach("issuing credentials", devices, entry -> {
            credentials.add(at(entry, device -> issuer.apply(device.id())).exposeAsDocument());
            changes.add(change(Saved.CREATED, "credentials", entry.value().id()));
        }));
    }

    private void save(SiteFile file) {
        Policy policy = file.policy;
        if (policy != null) {
            note(
                    "policy",
                    "policy",
                    () -> Optional.of(PolicyFormat.write(records.policy().policy())),
                    () -> site.putPolicy(policy));
        }
        progress.forEach("saving environments", file.environments, this::putEnvironment);
        progress.forEach("saving devices", file.devices, this::putDevice);
        progress.forEach("saving groups", file.groups, this::putGroup);
        progress.forEach("saving levels", file.levels, this::putLevel);
        putChannels(file.channels);
    }

    private void putEnvironment(Entry<Environment> entry) {
        String id = entry.value().id();
        boolean addsNothing = records.environment(id)
                .filter(stored -> entry.value().over(stored).withDefaults().equals(stored.withDefaults()))
                .isPresent();
        note(
                "environment",
                id,
                () -> records.environment(id).map(Environment::toDocument),
                () -> addsNothing ? Saved.UNCHANGED : at(entry, site::putEnvironment));
    }

    private void putDevice(Entry<Device> entry) {
        String id = entry.value().id();
        note("device", id, () -> records.device(id).map(Device::toDocument), () -> at(entry, site::putDevice));
    }

    private void putGroup(Entry<Group> entry) {
        String id = entry.value().id();
        note("group", id, () -> site.groups().find(id).map(Group::toDocument), () -> at(entry, site.groups()::put));
    }

    private void putLevel(Entry<Presence> entry) {
        Presence given = entry.value();
        note(
                "level",
                given.subject() + " in " + given.environment(),
                () -> site.presence(given.environment(), given.subject()).map(SiteUpdate::describe),
                () -> at(entry, site.levels()::putStanding));
    }

    private static Map<String, ?> describe(Presence presence) {
        return new Resource()
                .with("level", presence.standing().map(Presence::levelInWords).orElse(null))
                .with(
                        "timed level",
                        presence.isTimed()
                                ? presence.levelInWords() + " until " + Instant.ofEpochMilli(presence.endsAt())
                                : null);
    }

    /** One channel may take topics that another, further down the file, gives up. So it waits until that is saved. */
    private void putChannels(List<Entry<Channel>> channels) {
        Map<String, List<Entry<Channel>>> waitingFor = new LinkedHashMap<>();
        progress.forEach("saving channels", channels, next -> {
            Deque<Entry<Channel>> ready = new ArrayDeque<>(List.of(next));
            while (!ready.isEmpty()) {
                Entry<Channel> entry = ready.remove();
                Optional<Channel> other = records.channelIndex().inTheWayOf(entry.value());
                if (other.isPresent()) {
                    waitingFor
                            .computeIfAbsent(other.get().id(), first -> new ArrayList<>())
                            .add(entry);
                } else {
                    putChannel(entry);
                    ready.addAll(
                            requireNonNullElse(waitingFor.remove(entry.value().id()), List.of()));
                }
            }
        });
        // The site refuses the first of these, and says what is in its way.
        waitingFor.values().forEach(entries -> entries.forEach(this::putChannel));
    }

    private void putChannel(Entry<Channel> entry) {
        String id = entry.value().id();
        note("channel", id, () -> records.channel(id).map(Channel::toDocument), () -> at(entry, site::putChannel));
    }

    private void note(String kind, String id, Supplier<Optional<Map<String, ?>>> stored, Supplier<Saved> save) {
        Optional<Map<String, ?>> before = stored.get();
        Saved saved = save.get();
        if (saved == Saved.UNCHANGED) {
            unchanged++;
            return;
        }
        Resource change = change(saved, kind, id);
        before.ifPresent(was ->
                change.put("detail", Differences.between(was, stored.get().orElseThrow())));
        changes.add(change);
    }

    private static Resource change(Saved saved, String kind, String id) {
        return new Resource().with("change", saved).with("kind", kind).with("id", id);
    }

    /** Whatever the site refuses is a fault of the file, at this entry. */
    private static <T, R> R at(Entry<T> entry, Function<T, R> save) {
        try {
            return Fields.at(entry.where(), () -> save.apply(entry.value()));
        } catch (SiteException e) {
            String advice = e.code() == SiteException.Code.NOT_FOUND ? "; check its spelling, or create it" : "";
            throw new InvalidInputException(entry.where(), e.getMessage() + advice);
        } catch (PrisecException e) {
            throw new PrisecException(e.reason(), entry.where() + ": " + e.getMessage());
        }
    }
}
