package org.ubipri.prisec.keys.internal.access;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.keys.spi.site.TopicRights;
import org.ubipri.prisec.keys.spi.site.TopicSet;
import org.ubipri.prisec.keys.spi.store.CostProfile;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.SiteRecords.Calibrated;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.SelectionRequest;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.util.BatteryThresholds;

/** The site as one transaction sees it, with the lookups that access decisions need. It writes nothing. */
public final class SiteView {
    private final Store.Transaction records;
    private final LevelLookup levels;
    private Selector selector;

    public SiteView(Store.Transaction records, Selector selector) {
        this(records, selector, null);
    }

    private SiteView(Store.Transaction records, Selector selector, LevelLookup.@Nullable Moment moment) {
        this.records = records;
        this.levels = new LevelLookup(records, moment);
        this.selector = selector;
    }

    /** The site with the levels that count at another time, if nothing is changed until then. */
    public SiteView at(LevelLookup.Moment moment) {
        return new SiteView(records, selector, moment);
    }

    public LevelLookup levels() {
        return levels;
    }

    public Store.Transaction records() {
        return records;
    }

    public Selector selector() {
        return selector;
    }

    /** Call it when the transaction has saved another policy. */
    public void usePolicy(Policy policy) {
        selector = Selector.of(policy);
    }

    public Environment requireEnvironment(String id) {
        return records.environment(id).orElseThrow(() -> SiteException.notFound("environment", id));
    }

    public Device requireDevice(String id) {
        return records.device(id).orElseThrow(() -> SiteException.notFound("device", id));
    }

    public void requireGroup(String id) {
        if (!records.groups().exists(id)) {
            throw SiteException.notFound("group", id);
        }
    }

    public Optional<Presence> presence(String environment, Subject subject) {
        return records.presencesOf(subject).stream()
                .filter(presence -> presence.environment().equals(environment))
                .findFirst();
    }

    public Optional<DeviceAccess> accessOf(String id) {
        return records.device(id).map(this::accessOf);
    }

    public DeviceAccess accessOf(Device device) {
        String owner = device.owner();
        LinkState link = records.linkOf(device.id()).orElse(null);
        return new DeviceAccess(
                device,
                link,
                link != null || records.oscore().of(device.id()).isPresent(),
                owner == null ? List.of() : records.groups().groupsOf(owner),
                levels.counting(Subject.device(device.id())));
    }

    public CostProfile costsOf(DeviceAccess device) {
        boolean isCalibrated =
                records.calibration(new Calibrated(false, device.id())).isPresent();
        return new CostProfile(
                device.declaredProfile(), device.suites(), device.hasLowBattery(), isCalibrated ? device.id() : null);
    }

    /** A request for such a device, with its battery and the calibrations that count for it. */
    SelectionRequest describe(SelectionRequest request, CostProfile costs) {
        SelectionRequest described = costs.lowBattery() ? request.withBattery(BatteryThresholds.LOW_PERCENT) : request;
        for (Calibrated layer : Calibrated.layersOf(costs.profile(), Optional.ofNullable(costs.calibratedDevice()))) {
            described =
                    records.calibration(layer).map(described::withCalibration).orElse(described);
        }
        return described;
    }

    public List<String> devicesOf(Subject subject) {
        return switch (subject.kind()) {
            case GROUP -> records.groups().devicesOf(subject.id());
            case USER -> records.devicesOwnedBy(subject.id());
            case DEVICE -> List.of(subject.id());
        };
    }

    /** Those that a level there can apply to, within its hours or not. */
    public Set<String> devicesIn(String environment) {
        return devicesIn(Set.of(environment));
    }

    public Set<String> devicesIn(Set<String> environments) {
        return environments.stream()
                .flatMap(environment -> records.presencesIn(environment).stream())
                .map(Presence::subject)
                .distinct()
                .flatMap(subject -> devicesOf(subject).stream())
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    public TopicRights topicRightsOf(String id) {
        return accessOf(id)
                .map(device -> new TopicRights(topicsOf(device, Role.WRITER), topicsOf(device, Role.READER)))
                .orElse(TopicRights.NONE);
    }

    private List<TopicSet> topicsOf(DeviceAccess device, Role role) {
        return records.channelIndex().withRole(role, device).stream()
                .map(channel -> channel.topic().allOf(role, device.id()))
                .collect(Collectors.toList());
    }

    public Optional<Channel> channelOf(String topic) {
        return records.channelIndex().ofTopic(topic);
    }

    /** The keys that a reader of these topics is going to meet. */
    public List<Key> activeKeysFor(DeviceAccess reader, Channel channel, TopicFilter topics) {
        TopicFilter readable = channel.topic().topicsOf(Role.READER, reader.id());
        List<Key> keys = new ArrayList<>(channel.topic()
                .onlyWriterUnder(topics)
                .map(records::activeKeysOf)
                .orElseGet(() -> records.activeKeysOn(channel.id())));
        keys.removeIf(key -> !key.channel().id().equals(channel.id())
                || !key.scope().overlaps(topics)
                || !readable.covers(key.scope()));
        return keys;
    }
}
