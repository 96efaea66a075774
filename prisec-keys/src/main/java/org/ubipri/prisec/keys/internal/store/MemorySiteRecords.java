package org.ubipri.prisec.keys.internal.store;

import static java.util.Comparator.comparing;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.ChannelIndex;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.GroupRecords;
import org.ubipri.prisec.keys.spi.store.HoursRecords;
import org.ubipri.prisec.keys.spi.store.SiteRecords;
import org.ubipri.prisec.keys.spi.store.SiteRecords.Calibrated;
import org.ubipri.prisec.keys.spi.store.SiteRecords.LinkSecrets;
import org.ubipri.prisec.keys.spi.store.SiteRecords.VersionedPolicy;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.Policy;

/** The half of {@link MemoryStore} that holds the site. */
abstract class MemorySiteRecords implements SiteRecords {
    private static final Comparator<Presence> PRESENCE_ORDER = comparing(Presence::environment)
            .thenComparing(presence -> presence.subject().toString());

    final Deque<Runnable> undo = new ArrayDeque<>();

    private final MemoryTable<Calibrated, Calibration> calibrations = new MemoryTable<>(undo);
    private final MemoryTable<String, Environment> environments = new MemoryTable<>(undo);
    private final MemoryTable<String, Channel> channels = new MemoryTable<>(undo);
    private final ChannelIndex channelIndex = new ChannelIndex();
    private final MemoryTable<String, Device> devices = new MemoryTable<>(undo);
    private final MemoryTable<String, Long> deletions = new MemoryTable<>(undo);
    private final MemoryTable<PresenceId, Presence> presences = new MemoryTable<>(undo);
    private final MemoryTable<String, Long> numbers = new MemoryTable<>(undo);
    private final MemoryTable<Long, LinkState> links = new MemoryTable<>(undo);
    private final MemoryTable<Long, LinkSecrets> secrets = new MemoryTable<>(undo);
    private final MemoryGroupRecords groups = new MemoryGroupRecords(undo, this::devicesOwnedBy);
    private final MemoryHoursRecords hours = new MemoryHoursRecords(undo);
    private VersionedPolicy policy = new VersionedPolicy(0, Policy.defaults());
    private long lastDeviceNumber;

    private record PresenceId(String environment, Subject subject) {}

    @Override
    public VersionedPolicy policy() {
        return policy;
    }

    @Override
    public void savePolicy(Policy next, String actor) {
        VersionedPolicy before = policy;
        policy = new VersionedPolicy(before.version() + 1, next);
        undo.push(() -> policy = before);
    }

    @Override
    public Optional<Calibration> calibration(Calibrated subject) {
        return calibrations.get(subject);
    }

    @Override
    public void putCalibration(Calibrated subject, Calibration calibration) {
        calibrations.put(subject, calibration);
    }

    @Override
    public void deleteCalibration(Calibrated subject) {
        calibrations.remove(subject);
    }

    @Override
    public Optional<Environment> environment(String id) {
        return environments.get(id);
    }

    @Override
    public List<Environment> environments() {
        return environments.where(any -> true, comparing(Environment::id));
    }

    @Override
    public void putEnvironment(Environment environment) {
        environments.put(environment.id(), environment);
    }

    @Override
    public void deleteEnvironment(String id) {
        environments.remove(id);
    }

    @Override
    public Optional<Channel> channel(String id) {
        return channels.get(id);
    }

    @Override
    public Collection<Channel> channels() {
        return channels.where(any -> true, comparing(Channel::id));
    }

    @Override
    public ChannelIndex channelIndex() {
        return channelIndex;
    }

    @Override
    public void putChannel(Channel channel) {
        restoreIndexOnUndo(channel.id());
        channelIndex.put(channel);
        channels.put(channel.id(), channel);
    }

    @Override
    public void deleteChannel(String id) {
        restoreIndexOnUndo(id);
        channelIndex.remove(id);
        channels.remove(id);
    }

    private void restoreIndexOnUndo(String id) {
        Optional<Channel> before = channels.get(id);
        undo.push(() -> before.ifPresentOrElse(channelIndex::put, () -> channelIndex.remove(id)));
    }

    @Override
    public Optional<Device> device(String id) {
        return devices.get(id);
    }

    @Override
    public List<Device> devices(String afterId, int limit) {
        List<Device> following = devices.where(device -> device.id().compareTo(afterId) > 0, comparing(Device::id));
        return following.subList(0, Math.min(limit, following.size()));
    }

    @Override
    public List<String> devicesOwnedBy(String user) {
        return devices.where(device -> user.equals(device.owner()), comparing(Device::id)).stream()
                .map(Device::id)
                .collect(Collectors.toList());
    }

    @Override
    public void putDevice(Device device) {
        devices.put(device.id(), device);
    }

    @Override
    public void deleteDevice(String id) {
        devices.remove(id);
    }

    @Override
    public void noteDeletion(String device, long nextKeyId) {
        deletions.put(device, nextKeyId);
    }

    @Override
    public long nextKeyIdAtDeletionOf(String device) {
        return deletions.get(device).orElse(0L);
    }

    @Override
    public GroupRecords groups() {
        return groups;
    }

    @Override
    public HoursRecords hours() {
        return hours;
    }

    @Override
    public List<Presence> presencesOf(Subject subject) {
        return presences.where(presence -> presence.subject().equals(subject), PRESENCE_ORDER);
    }

    @Override
    public List<Presence> presencesIn(String environment) {
        return presences.where(presence -> presence.environment().equals(environment), PRESENCE_ORDER);
    }

    @Override
    public List<Presence> presencesEndedBy(long now) {
        return presences.where(presence -> presence.endsAt() <= now, PRESENCE_ORDER);
    }

    @Override
    public void putPresence(Presence presence) {
        presences.put(new PresenceId(presence.environment(), presence.subject()), presence);
        hours.forget(presence.environment(), presence.subject());
    }

    @Override
    public void deletePresence(String environment, Subject subject) {
        presences.remove(new PresenceId(environment, subject));
        hours.forget(environment, subject);
    }

    @Override
    public long takeDeviceNumbers(int count) {
        lastDeviceNumber += count;
        return lastDeviceNumber - count + 1;
    }

    @Override
    public long lastDeviceNumber() {
        return lastDeviceNumber;
    }

    @Override
    public Optional<LinkState> linkOf(String device) {
        return numbers.get(device).flatMap(links::get);
    }

    @Override
    public List<LinkState> linksOf(String device) {
        return links.where(link -> link.device().equals(device), comparing(link -> -link.number()));
    }

    @Override
    public Optional<LinkState> linkNumbered(long number) {
        return links.get(number);
    }

    @Override
    public LinkSecrets secretsOf(LinkState link) {
        return secrets.get(link.number()).orElseThrow();
    }

    @Override
    public void addLink(LinkState link, LinkSecrets linkSecrets) {
        updateLink(link);
        secrets.put(link.number(), linkSecrets);
    }

    @Override
    public void updateLink(LinkState link) {
        if (link.isCurrent()) {
            numbers.put(link.device(), link.number());
        }
        links.put(link.number(), link);
    }

    @Override
    public void deleteLink(LinkState link) {
        if (link.isCurrent()) {
            numbers.remove(link.device());
        }
        links.remove(link.number());
        secrets.remove(link.number());
    }
}
