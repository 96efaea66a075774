package org.ubipri.prisec.keys.spi;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.keys.internal.access.SiteView;
import org.ubipri.prisec.keys.internal.lifecycle.CountedListeners;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.Rekeying;
import org.ubipri.prisec.keys.spi.access.AccessReport;
import org.ubipri.prisec.keys.spi.access.Outlook;
import org.ubipri.prisec.keys.spi.access.PolicyEffect;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.ProgressListener;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Orphans;
import org.ubipri.prisec.keys.spi.store.OscoreRecords;
import org.ubipri.prisec.keys.spi.store.SiteRecords.Calibrated;
import org.ubipri.prisec.keys.spi.store.SiteRecords.VersionedPolicy;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.suite.Suite;

/**
 * Administration within one transaction. Each change is audited, and keys follow it before it is committed. Repeating a
 * change does nothing; each {@code delete} returns whether there was anything to delete.
 */
public final class Site {
    private final KeyTransaction tx;
    private final Store.Transaction records;
    private final Rekeying rekeying;
    private final Levels levels;
    private final Groups groups;
    private final DeviceCredentials credentials;
    private ProgressListener progress = ProgressListener.UNHEARD;

    Site(KeyTransaction tx) {
        this.tx = tx;
        this.records = tx.records();
        this.rekeying = new Rekeying(tx);
        this.levels = new Levels(tx, rekeying);
        this.groups = new Groups(tx, rekeying, levels, this::putChannel);
        this.credentials = new DeviceCredentials(tx, rekeying);
    }

    /** For services and stores. A write to the site made here would bypass the rules. */
    public Store.Transaction records() {
        return records;
    }

    /** The key service's clock, by which levels and keys are timed. */
    public long now() {
        return tx.now();
    }

    public Selector selector() {
        return tx.site().selector();
    }

    public AccessReport explain(String device, String topic) {
        return AccessReport.of(tx.site(), tx.site().accessOf(requireDevice(device)), topic);
    }

    public Rights rights() {
        return new Rights(tx.site());
    }

    public Outlook outlook() {
        return new Outlook(tx.site(), tx.hoursClock().now(records), tx.now());
    }

    public List<PolicyEffect> preview(Policy policy) {
        return PolicyEffect.ofChanging(tx.site(), new SiteView(records, Selector.of(policy)));
    }

    /**
     * Has keys follow the {@code put} calls in {@code work} once, at its end. A right that is there before and after is
     * then never lost in between, which would revoke keys for good.
     */
    public void batch(Runnable work) {
        rekeying.batch(work);
    }

    /** Has {@code listener} hear how far the long steps of later calls have come. */
    public void reportTo(ProgressListener listener) {
        progress = listener;
        rekeying.reportTo(listener);
    }

    /** For a caller's own steps. */
    public ProgressListener progress() {
        return progress;
    }

    /** How many events of this type the transaction has caused so far. */
    public long count(Event.Type type) {
        return tx.notices().count(type);
    }

    public VersionedPolicy policy() {
        return records.policy();
    }

    public Saved putPolicy(Policy policy) {
        if (policy.equals(records.policy().policy())) {
            return Saved.UNCHANGED;
        }
        records.savePolicy(policy, tx.actor());
        audit("POLICY_SAVED", null, null, "version " + records.policy().version());
        tx.site().usePolicy(policy);
        rekeying.reselect(records.channels());
        rekeying.applyUnlessBatching();
        return Saved.UPDATED;
    }

    public Optional<Calibration> calibration(Calibrated subject) {
        return records.calibration(subject);
    }

    public Saved putCalibration(Calibrated subject, Calibration calibration) {
        if (!subject.isProfile()) {
            requireDevice(subject.id());
        }
        Saved saved = Saved.of(records.calibration(subject), calibration);
        if (saved != Saved.UNCHANGED) {
            records.putCalibration(subject, calibration);
            followCalibration("EVIDENCE_SAVED", subject);
        }
        return saved;
    }

    public boolean deleteCalibration(Calibrated subject) {
        boolean existed = records.calibration(subject).isPresent();
        if (existed) {
            records.deleteCalibration(subject);
            followCalibration("EVIDENCE_DELETED", subject);
        }
        return existed;
    }

    public List<Environment> environments() {
        return records.environments();
    }

    public Optional<Environment> environment(String id) {
        return records.environment(id);
    }

    /** A document that leaves out the time zone or the holidays does not change them. */
    public Saved putEnvironment(Environment given) {
        Fields.at("id", () -> Ids.check(given.id()));
        Optional<Environment> before = records.environment(given.id());
        Environment environment = before.map(given::over).orElse(given);
        Saved saved = Saved.of(before, environment);
        if (saved != Saved.UNCHANGED) {
            audit("ENVIRONMENT_SAVED", null, null, environment.inWords());
            levels.moveHours(environment.id(), () -> records.putEnvironment(environment));
            rekeying.reselect(records.channelIndex().in(environment.id()));
            rekeying.applyUnlessBatching();
        }
        return saved;
    }

    /** Removes the levels in it too. It must have no channels. */
    public boolean deleteEnvironment(String id) {
        if (records.environment(id).isEmpty()) {
            return false;
        }
        List<Channel> channels = records.channelIndex().in(id);
        if (!channels.isEmpty()) {
            throw new SiteException(
                    SiteException.Code.IN_USE,
                    "channel " + channels.get(0).id() + " is in environment " + id
                            + "; delete or move its channels first");
        }
        records.presencesIn(id).forEach(levels::remove);
        records.deleteEnvironment(id);
        audit("ENVIRONMENT_DELETED", null, null, id);
        return true;
    }

    public Levels levels() {
        return levels;
    }

    public Groups groups() {
        return groups;
    }

    public Optional<Presence> presence(String environment, Subject subject) {
        return tx.site().presence(environment, subject);
    }

    public Optional<Device> device(String id) {
        return records.device(id);
    }

    public Saved putDevice(Device given) {
        Optional<Device> before = records.device(given.id());
        Device device = given.awaitsProfile() && before.isPresent()
                ? given.replacing(before.get(), credentials.exist(given.id()))
                : given;
        Saved saved = Saved.of(before, device);
        if (saved != Saved.UNCHANGED) {
            if (before.isPresent() && before.get().reportTopic() == null && device.reportTopic() != null) {
                // It may report from now on, and other gateways remember that it could not.
                tx.notices().rightsChanged(device.id());
            }
            audit("DEVICE_SAVED", device.id(), null, Json.write(device.toDocument()));
            rekeying.beforeChanging(Subject.device(device.id()));
            records.putDevice(device);
            rekeying.applyUnlessBatching();
        }
        return saved;
    }

    /**
     * With its credentials, its own levels, its calibration, its places on channels' lists and the keys addressed to
     * it, so that a later device of that id inherits none. An entry that also names a user stays on its list.
     */
    public boolean deleteDevice(String id) {
        return deleteDevices(List.of(id));
    }

    /** As {@link #deleteDevice} for each, with one pass over the channels and their keys. */
    public boolean deleteDevices(Collection<String> given) {
        Set<String> ids = new LinkedHashSet<>(given);
        ids.removeIf(id -> records.device(id).isEmpty());
        if (ids.isEmpty()) {
            return false;
        }
        rekeying.batch(() -> progress.forEach("revoking devices", ids, id -> {
            credentials.revoke(id);
            records.presencesOf(Subject.device(id)).forEach(levels::remove);
        }));
        rekeying.apply();
        tx.apply(Key.Cause.READER_DELETED, DeviceRemoval.keysAddressedTo(ids, records));
        rekeying.batch(() -> DeviceRemoval.channelsWithout(ids, records).forEach(this::putChannel));
        rekeying.apply();
        progress.forEach("deleting devices", ids, id -> {
            records.noteDeletion(id, records.nextKeyId());
            records.deleteCalibration(new Calibrated(false, id));
            records.deleteDevice(id);
            audit("DEVICE_DELETED", id, null, id);
        });
        tx.notices().deleted(Orphans.ofDevices(ids, records.channels()));
        return true;
    }

    public Optional<LinkState> linkOf(String device) {
        return records.linkOf(device);
    }

    public DeviceCredentials credentials() {
        return credentials;
    }

    public Optional<OscoreRecords.Context> oscoreOf(String device) {
        return records.oscore().of(device);
    }

    /** Issues a context in place of any earlier one. It gives rights as a link does. */
    public OscoreRecords.Keyed issueOscore(String id, Suite suite) {
        return credentials.issueOscore(id, suite);
    }

    public boolean revokeOscore(String id) {
        return credentials.revokeOscore(id);
    }

    public Collection<Channel> channels() {
        return records.channels();
    }

    public Optional<Channel> channel(String id) {
        return records.channel(id);
    }

    /** A document that leaves {@code proveWriter} out changes nothing on a channel that exists. */
    public Saved putChannel(Channel given) {
        Optional<Channel> before = records.channel(given.id());
        Channel channel = given.orProveWriter(before.map(Channel::proveWriter).orElse(true));
        if (records.environment(channel.environment()).isEmpty()) {
            throw new InvalidInputException(
                    "environment", "there is no environment " + channel.environment() + "; create it first");
        }
        groups.requireThoseListedBy(channel);
        Saved saved = Saved.of(before, channel);
        if (saved != Saved.UNCHANGED) {
            records.channelIndex().inTheWayOf(channel).ifPresent(other -> {
                throw overlap(channel, other);
            });
            records.putChannel(channel);
            audit("CHANNEL_SAVED", null, channel.id(), Json.write(channel.toDocument()));
            rekeying.channelSaved(channel, before);
            before.filter(old -> !old.topic().equals(channel.topic()))
                    .ifPresent(old -> tx.notices().deleted(Orphans.ofChange(old, channel)));
            rekeying.applyUnlessBatching();
        }
        return saved;
    }

    public boolean deleteChannel(String id) {
        return deleteChannels(List.of(id));
    }

    /** With one pass over the devices of their environments. */
    public boolean deleteChannels(Collection<String> ids) {
        List<Channel> channels =
                ids.stream().flatMap(id -> channel(id).stream()).collect(Collectors.toList());
        if (channels.isEmpty()) {
            return false;
        }
        channels.forEach(channel ->
                audit("CHANNEL_DELETED", null, channel.id(), channel.topic().toString()));
        rekeying.beforeDeleting(channels);
        channels.forEach(channel -> records.deleteChannel(channel.id()));
        tx.notices().deleted(Orphans.of(channels));
        return true;
    }

    /** Returns the key as it then is. */
    public Key retireKey(long id) {
        tx.apply(Key.Cause.BY_HAND, tx.key(id).orElseThrow(() -> SiteException.notFound("key", Long.toString(id))));
        return records.key(id).orElseThrow();
    }

    public Environment requireEnvironment(String id) {
        return tx.site().requireEnvironment(id);
    }

    public Device requireDevice(String id) {
        return tx.site().requireDevice(id);
    }

    public Channel requireChannel(String id) {
        return channel(id).orElseThrow(() -> SiteException.notFound("channel", id));
    }

    /** Adds a change to the audit trail, as every change made here is. */
    public void audit(String code, @Nullable String device, @Nullable String channel, String detail) {
        tx.audit(code, device, channel, detail);
    }

    private void followCalibration(String code, Calibrated subject) {
        if (subject.isProfile()) {
            audit(code, null, null, "profile " + subject.id());
            rekeying.reselect(records.channels());
            rekeying.apply();
        } else {
            audit(code, subject.id(), null, "device " + subject.id());
            tx.reviewSuites(records.activeKeysOf(subject.id()));
            tx.site().accessOf(subject.id()).ifPresent(device -> CountedListeners.followCalibration(tx, device));
        }
    }

    private static SiteException overlap(Channel channel, Channel other) {
        return new SiteException(
                SiteException.Code.OVERLAP,
                "topic: " + channel.topic() + " overlaps " + other.topic() + " of channel " + other.id()
                        + "; a topic can be in one channel only, so narrow one of them, or list the shared topics in its except");
    }
}
