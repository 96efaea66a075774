package org.ubipri.prisec.keys.internal.access;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.SiteRecords.Calibrated;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.Selection;
import org.ubipri.prisec.selection.SelectionModel;
import org.ubipri.prisec.selection.SelectionRequest;
import org.ubipri.prisec.selection.spi.ProofBudget;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.util.BatteryThresholds;
import org.ubipri.prisec.suite.Strength;
import org.ubipri.prisec.suite.Suite;

/** Selection on a channel, where the writer's suite must also suit those who read it. Make one after each change. */
public final class SuiteChoice {
    private final SiteView site;
    private final Map<String, Set<Suite>> supposed;
    private final Map<String, List<Set<Suite>>> listenersByChannel = new HashMap<>();
    private final Map<String, Set<Suite>> slowByChannel = new HashMap<>();

    public SuiteChoice(SiteView site) {
        this(site, Map.of());
    }

    /** As if the devices with these ids could be given keys of these suites. */
    public SuiteChoice(SiteView site, Map<String, Set<Suite>> supposed) {
        this.site = site;
        this.supposed = supposed;
    }

    /**
     * The suite of a writer's next key.
     *
     * @throws PrisecException with NO_SUITE, saying what would help
     */
    public Selection select(Channel channel, DeviceAccess writer, TopicFilter scope, int usualBytes) {
        return select(channel, writer, scope, usualBytes, EnumSet.allOf(Suite.class));
    }

    public Optional<Suite> suiteFor(Channel channel, DeviceAccess writer, TopicFilter scope, int usualBytes) {
        try {
            return Optional.of(select(channel, writer, scope, usualBytes).suite());
        } catch (PrisecException noSuite) {
            return Optional.empty();
        }
    }

    /**
     * Programs that share credentials are given suites that all of them have, so that one choice holds for the device.
     * Where there is none, the program that asks goes by its {@code own}, which are null if it declares none.
     */
    public DeviceAccess asking(
            Channel channel, DeviceAccess writer, @Nullable Set<Suite> own, TopicFilter scope, int usualBytes) {
        boolean hasMore = !writer.declaredSuites().equals(Optional.ofNullable(own));
        return hasMore && suiteFor(channel, writer, scope, usualBytes).isEmpty() ? writer.declaring(own) : writer;
    }

    /** Those of these active keys whose writers would now be given another suite, or a better proof. */
    public List<Key> outdated(List<Key> keys) {
        Map<String, Optional<DeviceAccess>> writers = new HashMap<>();
        List<Key> outdated = new ArrayList<>();
        for (Key key : keys) {
            // A changed channel retires its keys, so that of an active key is the current one.
            Optional<Suite> suite = writers.computeIfAbsent(key.writer(), site::accessOf)
                    .flatMap(writer -> suiteFor(key.channel(), programOf(key, writer), key.scope(), key.usualBytes()));
            if (!suite.equals(Optional.of(key.suite())) || hasOutdatedProof(key)) {
                outdated.add(key);
            }
        }
        return outdated;
    }

    /** For an active key. */
    public boolean hasOutdatedProof(Key key) {
        if (!key.proof().isProven()) {
            return false;
        }
        DeviceAccess writer = site.accessOf(key.writer()).orElseThrow();
        return new ProofChoice(site, key.channel(), writer, key.scope(), key.suite(), key.usualBytes(), key.sealedBy())
                .outdates(key.proof());
    }

    /** Whether a reader of these topics could have any of their keys: of those in use, if there are some. */
    public boolean canServe(Channel channel, TopicFilter topics, DeviceAccess reader) {
        if (Collections.disjoint(suitesLeft(channel, channel.write()), suitesOf(reader))) {
            return false;
        }
        List<Key> keys = reader.narrowsSuites() ? site.activeKeysFor(reader, channel, topics) : List.of();
        return keys.isEmpty() || keys.stream().anyMatch(key -> couldServe(key, reader));
    }

    /** Whether what this writer seals at the usual size could be in one of these suites, were a listener to have them. */
    public boolean serves(Channel channel, DeviceAccess writer, Set<Suite> reader) {
        return couldServe(channel, writer, channel.topic().topicsOf(Role.WRITER, writer.id()), 0, reader);
    }

    /** The lowest level whose writers can be given a suite, but none that this reader has. */
    public Optional<AccessLevel> levelBeyond(Channel channel, DeviceAccess reader) {
        for (AccessLevel level : AccessLevel.values()) {
            if (level.isAtLeast(channel.write())) {
                Set<Suite> left = suitesLeft(channel, level);
                if (!left.isEmpty() && Collections.disjoint(left, suitesOf(reader))) {
                    return Optional.of(level);
                }
            }
        }
        return Optional.empty();
    }

    public Strength minimum(Channel channel, AccessLevel writerLevel) {
        return site.selector().policy().minimum(channel.protection(writerLevel), typeOf(channel));
    }

    /** The suites that the channel, its earlier listeners and the policy leave to writers at this level. */
    private Set<Suite> suitesLeft(Channel channel, AccessLevel writerLevel) {
        Policy policy = site.selector().policy();
        Strength minimum = minimum(channel, writerLevel);
        Set<Suite> possible = suitesOf(channel);
        possible.removeIf(suite -> !policy.allows(suite) || !suite.strength().meets(minimum));
        for (Set<Suite> listener : listenersOf(channel)) {
            if (!Collections.disjoint(possible, listener)) {
                possible.retainAll(listener);
            }
        }
        return possible;
    }

    /** A key in a suite that the device has not declared may be that of another program, as {@link #asking} allows. */
    private DeviceAccess programOf(Key key, DeviceAccess writer) {
        boolean undeclared = writer.declaredSuites()
                .filter(declared -> !declared.contains(key.suite()))
                .isPresent();
        return undeclared ? asking(key.channel(), writer, null, key.scope(), key.usualBytes()) : writer;
    }

    /** Whether the writer of this key could be given a suite that this reader has, were it the next listener. */
    private boolean couldServe(Key key, DeviceAccess reader) {
        DeviceAccess writer = programOf(key, site.accessOf(key.writer()).orElseThrow());
        return couldServe(key.channel(), writer, key.scope(), key.usualBytes(), suitesOf(reader));
    }

    private boolean couldServe(
            Channel channel, DeviceAccess writer, TopicFilter scope, int usualBytes, Set<Suite> reader) {
        try {
            Selection next = select(channel, writer, scope, usualBytes, reader);
            return reader.contains(next.suite());
        } catch (PrisecException noSuite) {
            return false;
        }
    }

    private Selection select(
            Channel channel, DeviceAccess writer, TopicFilter scope, int usualBytes, Set<Suite> newcomer) {
        SelectionRequest request = request(channel, writer).withBytes(usualBytes);
        Set<Suite> possible = both(suitesOf(channel), suitesOf(writer));
        Optional<DeviceAccess> addressee = channel.topic().addressee(scope).flatMap(site::accessOf);
        addressee.ifPresent(to -> possible.retainAll(suitesOf(to)));
        Narrowing narrowing = new Narrowing(request, possible);
        if (channel.proveWriter()) {
            narrowing.serveIfPossible(withRoomForProof(channel, writer, usualBytes));
        }
        listenersOf(channel).forEach(narrowing::serveIfPossible);
        narrowing.serveIfPossible(newcomer);
        // A microcontroller has less to spare than any client that calls a suite slow.
        if (!SelectionModel.isMicrocontroller(writer.device().profile())) {
            narrowing.serveIfPossible(slowForNobody(channel, writer, addressee));
        }
        return narrowing.selection;
    }

    private Set<Suite> slowForNobody(Channel channel, DeviceAccess writer, Optional<DeviceAccess> addressee) {
        Set<Suite> suites = EnumSet.allOf(Suite.class);
        suites.removeAll(writer.slowSuites());
        suites.removeAll(
                channel.topic().isAddressed()
                        ? addressee.map(DeviceAccess::slowSuites).orElse(Set.of())
                        : slowByChannel.computeIfAbsent(channel.id(), site.records()::slowForListeners));
        return suites;
    }

    /** Where frames are tight, a suite with a shorter tag may be the only one that leaves room. */
    private static Set<Suite> withRoomForProof(Channel channel, DeviceAccess writer, int usualBytes) {
        DeviceProfile profile = writer.device().profile();
        Set<Suite> roomy = EnumSet.allOf(Suite.class);
        roomy.removeIf(suite ->
                ProofBudget.frameBytes(profile, suite) < ProofChoice.leastFrameBytes(channel, suite, usualBytes));
        return roomy;
    }

    private SelectionRequest request(Channel channel, DeviceAccess writer) {
        DeviceProfile profile =
                supposed.containsKey(writer.id()) ? writer.device().narrowedProfile() : writer.declaredProfile();
        SelectionRequest measured = SelectionRequest.of(
                profile, channel.protection(writer.levelIn(channel.environment())), typeOf(channel));
        for (Calibrated layer : Calibrated.layersOf(profile, Optional.of(writer.id()))) {
            measured = site.records()
                    .calibration(layer)
                    .map(measured::withCalibration)
                    .orElse(measured);
        }
        LinkState link = writer.link();
        return link != null && link.lowBattery() ? measured.withBattery(BatteryThresholds.LOW_PERCENT) : measured;
    }

    /** On an addressed channel each key has one reader, so the others have no say. */
    private List<Set<Suite>> listenersOf(Channel channel) {
        return channel.topic().isAddressed()
                ? List.of()
                : listenersByChannel.computeIfAbsent(channel.id(), site.records()::listenerSuites);
    }

    private EnvironmentType typeOf(Channel channel) {
        return site.records().environment(channel.environment()).orElseThrow().type();
    }

    public Set<Suite> suitesOf(DeviceAccess device) {
        return supposed.getOrDefault(device.id(), device.suites());
    }

    private static Set<Suite> suitesOf(Channel channel) {
        return channel.suites() == null ? EnumSet.allOf(Suite.class) : EnumSet.copyOf(channel.suites());
    }

    private static Set<Suite> both(Set<Suite> first, Set<Suite> second) {
        Set<Suite> common = EnumSet.noneOf(Suite.class);
        common.addAll(first);
        common.retainAll(second);
        return common;
    }

    /** Takes listeners into account one by one. One that would leave no suite is passed over, never the writer. */
    private final class Narrowing {
        private final SelectionRequest request;
        private Set<Suite> possible;
        private Selection selection;

        Narrowing(SelectionRequest request, Set<Suite> possible) {
            this.request = request;
            this.possible = possible;
            this.selection = site.selector().select(request.among(possible));
        }

        void serveIfPossible(Set<Suite> listener) {
            if (listener.containsAll(possible)) {
                return;
            }
            Set<Suite> common = both(possible, listener);
            try {
                selection = site.selector().select(request.among(common));
                possible = common;
            } catch (PrisecException noSuite) {
                // The writer keeps the suites that it had.
            }
        }
    }
}
