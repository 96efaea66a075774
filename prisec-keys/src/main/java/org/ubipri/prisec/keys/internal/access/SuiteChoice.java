package org.ubipri.prisec.keys.internal.access;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.CostProfile;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.Selection;
import org.ubipri.prisec.selection.SelectionRequest;
import org.ubipri.prisec.selection.spi.ProofBudget;
import org.ubipri.prisec.spi.protocol.ChannelKind;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Strength;
import org.ubipri.prisec.suite.Suite;

/** Selection on a channel, where the writer's suite must also suit those who read it. Make one after each change. */
public final class SuiteChoice {
    private static final Set<Suite> IN_EVERY_LIBRARY = Stream.of(Suite.values())
            .filter(suite -> suite.name().matches("(AES|SPECK128|CHACHA20)_.*"))
            .collect(Collectors.toSet());

    private static final Comparator<Set<Suite>> FEWEST_FIRST =
            Comparator.<Set<Suite>>comparingInt(Set::size).thenComparing(Set::toString);

    private final SiteView site;
    private final Map<String, Set<Suite>> supposed;
    private final Map<String, List<Set<Suite>>> listenersByChannel = new HashMap<>();
    private final Map<String, List<CostProfile>> countedByChannel = new HashMap<>();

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
    public Suite select(KeyRequest key) {
        return choose(key, narrowed(key)).cheapest();
    }

    /** Why {@link #select} chooses as it does, in whole sentences. */
    public String why(KeyRequest key) {
        Narrowing narrowing = narrowed(key);
        String lacking = whoLacksTheBest(key, narrowing);
        Set<Suite> possible = narrowing.possible;
        ChannelCosts costs = choose(key, narrowing);
        String kept = narrowing.possible.equals(possible)
                ? ""
                : " Messages here can wait for a reader that has yet to connect, so only suites that every library has count.";
        return narrowing.selection.why() + lacking + kept + costs.why();
    }

    /** It narrows further where a message could otherwise be lost to a reader whose suites are not known yet. */
    private ChannelCosts choose(KeyRequest key, Narrowing narrowing) {
        ChannelCosts costs = new ChannelCosts(site, key, narrowing.selection);
        if (IN_EVERY_LIBRARY.contains(costs.cheapest()) || !mayWaitForUnknownReader(key)) {
            return costs;
        }
        // What the writer's profile alone would choose is what its operator was shown, and has provided for.
        SelectionRequest described =
                request(key.channel(), key.writer().unreported()).withBytes(key.usualBytes());
        if (site.selector().select(described.among(narrowing.possible)).suite() == costs.cheapest()) {
            return costs;
        }
        narrowing.serveIfPossible(IN_EVERY_LIBRARY);
        return new ChannelCosts(site, key, narrowing.selection);
    }

    private boolean mayWaitForUnknownReader(KeyRequest key) {
        return key.addressee(site)
                .map(reader -> reader.link() == null || reader.link().abilities() == null)
                .orElse(key.channel().kind() == ChannelKind.STATE);
    }

    public boolean hasSuite(Channel channel, DeviceAccess writer, TopicFilter scope, int usualBytes) {
        return couldServe(channel, writer, scope, usualBytes, EnumSet.allOf(Suite.class));
    }

    /**
     * Programs that share credentials are given suites that all of them have, so that one choice holds for the device.
     * Where there is none, the program that asks goes by its {@code own}, which are null if it declares none.
     */
    public DeviceAccess asking(
            Channel channel, DeviceAccess writer, @Nullable Set<Suite> own, TopicFilter scope, int usualBytes) {
        boolean hasMore = !writer.declaredSuites().equals(Optional.ofNullable(own));
        return hasMore && !hasSuite(channel, writer, scope, usualBytes) ? writer.declaring(own) : writer;
    }

    /** Those of these active keys whose writers would now be given another suite, or a better proof. */
    public List<Key> outdated(List<Key> keys) {
        Map<String, Optional<DeviceAccess>> writers = new HashMap<>();
        List<Key> outdated = new ArrayList<>();
        for (Key key : keys) {
            // A changed channel retires its keys, so that of an active key is the current one.
            Optional<Suite> suite = writers.computeIfAbsent(key.writer(), site::accessOf)
                    .flatMap(writer -> suiteAfter(key, programOf(key, writer)));
            if (!suite.equals(Optional.of(key.suite())) || hasOutdatedProof(key)) {
                outdated.add(key);
            }
        }
        return outdated;
    }

    private Optional<Suite> suiteAfter(Key key, DeviceAccess writer) {
        try {
            return Optional.of(
                    select(new KeyRequest(key.channel(), writer, key.scope(), key.usualBytes(), key.sealedBy())));
        } catch (PrisecException noSuite) {
            return Optional.empty();
        }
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
            Narrowing narrowing = narrowed(channel, writer, scope, usualBytes);
            narrowing.serveIfPossible(reader);
            return reader.contains(narrowing.selection.suite());
        } catch (PrisecException noSuite) {
            return false;
        }
    }

    private Narrowing narrowed(KeyRequest key) {
        Narrowing narrowing = narrowed(key.channel(), key.writer(), key.scope(), key.usualBytes());
        // Those who have lately left come last, so that they keep out nobody who listens now.
        countedOn(key.channel()).forEach(counted -> narrowing.serveIfPossible(counted.suites()));
        return narrowing;
    }

    private List<CostProfile> countedOn(Channel channel) {
        return channel.topic().isAddressed()
                ? List.of()
                : countedByChannel.computeIfAbsent(
                        channel.id(),
                        id -> ListenerWeights.on(site.records(), id).keySet().stream()
                                .sorted(Comparator.comparing(CostProfile::suites, FEWEST_FIRST))
                                .toList());
    }

    private Narrowing narrowed(Channel channel, DeviceAccess writer, TopicFilter scope, int usualBytes) {
        SelectionRequest request = request(channel, writer).withBytes(usualBytes);
        Set<Suite> possible = both(suitesOf(channel), suitesOf(writer));
        channel.topic().addressee(scope).flatMap(site::accessOf).ifPresent(to -> possible.retainAll(suitesOf(to)));
        Narrowing narrowing = new Narrowing(request, possible);
        if (channel.proveWriter()) {
            narrowing.serveIfPossible(withRoomForProof(channel, writer, usualBytes));
        }
        listenersOf(channel).forEach(narrowing::serveIfPossible);
        return narrowing;
    }

    /** Names the reader that rules out the suite which the writer would take without readers, if one does. */
    private String whoLacksTheBest(KeyRequest key, Narrowing narrowing) {
        Channel channel = key.channel();
        Suite best = site.selector()
                .select(narrowing.request.among(both(suitesOf(channel), suitesOf(key.writer()))))
                .suite();
        if (narrowing.possible.contains(best)) {
            return "";
        }
        Predicate<Set<Suite>> rulesItOut = suites -> !suites.contains(best) && suites.containsAll(narrowing.possible);
        return key.addressee(site)
                .filter(reader -> !suitesOf(reader).contains(best))
                .map(reader -> "the reader " + reader.id())
                .or(() -> listenersOf(channel).stream()
                        .filter(rulesItOut)
                        .findFirst()
                        .flatMap(suites -> site.records().firstListenerWith(channel.id(), suites))
                        .map(id -> "the listener " + id))
                .or(() -> countedOn(channel).stream()
                        .filter(counted -> rulesItOut.test(counted.suites()))
                        .findFirst()
                        .map(counted -> ChannelCosts.listenerWith(counted, channel, site)))
                .map(device -> " " + best + " is not possible, because " + device + " lacks it.")
                .orElse("");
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
        return site.describe(
                SelectionRequest.of(
                        profile, channel.protection(writer.levelIn(channel.environment())), typeOf(channel)),
                site.costsOf(writer));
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
