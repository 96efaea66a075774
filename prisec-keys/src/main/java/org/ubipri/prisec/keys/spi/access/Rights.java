package org.ubipri.prisec.keys.spi.access;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.keys.internal.access.KeyRequest;
import org.ubipri.prisec.keys.internal.access.ObstacleMessages;
import org.ubipri.prisec.keys.internal.access.ProofChoice;
import org.ubipri.prisec.keys.internal.access.SiteView;
import org.ubipri.prisec.keys.internal.access.SuiteChoice;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Obstacle;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.ProofPlan;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.SealedBy;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.spi.ProofBudget;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Strength;
import org.ubipri.prisec.suite.Suite;

/**
 * Decides what a device can write and read. Requests, explanations and previews all ask here, so they cannot disagree.
 * It is valid only until the next change.
 */
public final class Rights {
    /** What a device's next key would be, or else what is in its way. */
    public record Writing(
            @Nullable KeyRequest key,
            Optional<Suite> suite,
            @Nullable ProofPlan proof,
            @Nullable Obstacle obstacle) {
        Writing(Obstacle obstacle) {
            this(null, Optional.empty(), null, obstacle);
        }
    }

    private final SiteView site;
    private final SuiteChoice choice;
    private final Map<String, List<String>> devicesByEnvironment = new HashMap<>();

    /** By a channel's id and a reader's suites, or by the id alone. Two are enough to find one besides the reader. */
    private final Map<List<Object>, List<String>> twoWriters = new HashMap<>();

    public Rights(SiteView site) {
        this.site = site;
        this.choice = new SuiteChoice(site);
    }

    public Optional<DeviceAccess> accessOf(String device) {
        return site.accessOf(device);
    }

    public List<String> devicesOf(Presence.Subject subject) {
        return site.devicesOf(subject);
    }

    /** That of its newest active key on the channel, or else of its next. Empty if it cannot write there. */
    public Optional<Suite> writingSuite(DeviceAccess device, Channel channel) {
        return writing(channel, device)
                .suite()
                .map(next -> site.records().activeKeysOf(device.id()).stream()
                        .filter(key -> key.channel().id().equals(channel.id()))
                        .map(Key::suite)
                        .reduce(next, (older, newer) -> newer));
    }

    /** Whether it has the role on some of the channel's topics. */
    public boolean can(Role role, DeviceAccess device, Channel channel) {
        TopicFilter topics = channel.topic().topicsOf(role, device.id());
        return device.is(role, channel)
                && (role == Role.WRITER
                        ? writing(channel, device, topics).obstacle() == null
                        : opensSome(choice, channel, device, topics));
    }

    /** All checks but those of suites. */
    public Optional<Obstacle> obstacleTo(Role role, Channel channel, DeviceAccess device, TopicFilter topics) {
        return device.failedCheck(role, channel, topics)
                .map(check -> ObstacleMessages.failed(check, role, channel, device, site))
                .or(() -> channel.topic()
                        .addressee(topics)
                        .filter(reader -> !reader.equals("+")
                                && site.records().device(reader).isEmpty())
                        .map(reader -> ObstacleMessages.noSuchReader(channel, reader)));
    }

    /** A payload must not reach the gateway, as a REPORT or by OSCORE, under a suite that its channel may not have. */
    public Optional<Obstacle> obstacleToArriving(String verb, Suite suite, Channel channel, DeviceAccess writer) {
        Policy policy = site.selector().policy();
        Strength minimum = choice.minimum(channel, writer.levelIn(channel.environment()));
        if (policy.allows(suite) && suite.strength().meets(minimum)) {
            return Optional.empty();
        }
        String fault =
                policy.allows(suite) ? "channel " + channel.id() + " needs a " + minimum : "the policy denies that";
        return Optional.of(ObstacleMessages.weakArrival(verb, suite, fault));
    }

    /** For a writer that has the right. */
    public Writing nextKey(Channel channel, DeviceAccess writer, TopicFilter scope, int usualBytes, SealedBy sealedBy) {
        try {
            KeyRequest key = new KeyRequest(channel, writer, scope, usualBytes, sealedBy);
            Suite suite = choice.select(key);
            return new ProofChoice(site, channel, writer, scope, suite, usualBytes, sealedBy)
                    .best()
                    .map(proof -> new Writing(key, Optional.of(suite), proof, null))
                    .orElseGet(() -> new Writing(ObstacleMessages.noRoomForProof(
                            channel,
                            suite,
                            ProofChoice.leastFrameBytes(channel, suite, usualBytes),
                            ProofBudget.frameBytes(writer.device().profile(), suite))));
        } catch (PrisecException noSuite) {
            Predicate<SuiteChoice> works = other -> other.hasSuite(channel, writer, scope, usualBytes);
            Obstacle obstacle = obstacleInClient(writer, works)
                    .or(() -> channel.topic()
                            .addressee(scope)
                            .flatMap(site::accessOf)
                            .flatMap(reader -> obstacleInClient(reader, works)))
                    .orElseGet(() -> ObstacleMessages.noSuite(String.valueOf(noSuite.getMessage())));
            return new Writing(obstacle);
        }
    }

    /** Null if the device cannot write. */
    @Nullable
    SuitePlan explain(Writing writing) {
        KeyRequest key = writing.key();
        return key == null ? null : new SuitePlan(writing.suite().orElseThrow(), choice.why(key));
    }

    /** On any of the channel's topics. */
    public Writing writing(Channel channel, DeviceAccess device) {
        return writing(channel, device, channel.topic().topicsOf(Role.WRITER, device.id()));
    }

    /** A device can write only if that works in every way that it is set up for. */
    Writing writing(Channel channel, DeviceAccess device, TopicFilter topics) {
        LinkState link = device.link();
        String reportTopic = device.device().reportTopic();
        boolean reports = reportTopic != null
                && topics.matches(reportTopic)
                && channel.topic().all().matches(reportTopic);
        // A device that has not asked yet is taken for one that cannot sign.
        SealedBy sealedBy = link == null || reports
                ? SealedBy.GATEWAY
                : SealedBy.of(Objects.requireNonNullElse(link.abilities(), Abilities.TAGS));
        return obstacleTo(Role.WRITER, channel, device, topics)
                .or(() -> reports && link != null
                        ? obstacleToArriving("REPORT", link.suite(), channel, device)
                        : Optional.empty())
                .or(() -> site.records()
                        .oscore()
                        .of(device.id())
                        .flatMap(context -> obstacleToArriving("OSCORE", context.suite(), channel, device)))
                .map(Writing::new)
                .orElseGet(() -> nextKey(
                        channel,
                        device,
                        channel.topic().scope(device.id(), topics),
                        likelyBytes(channel, device, sealedBy),
                        sealedBy));
    }

    /** A client's next message is taken to be as long as the one for which it last asked for a key. */
    private int likelyBytes(Channel channel, DeviceAccess device, SealedBy sealedBy) {
        LinkState link = device.link();
        boolean hasAsked = sealedBy != SealedBy.GATEWAY && link != null && link.abilities() != null;
        return hasAsked ? site.records().lastUsualBytes(device.id(), channel.id()) : 0;
    }

    /** Whether a reader that has the right may subscribe. It need not be able to read every writer. */
    public boolean mayListen(Channel channel, DeviceAccess reader, TopicFilter topics) {
        return choice.canServe(channel, topics, reader) || opensSome(choice, channel, reader, topics);
    }

    /** A device can read these topics if it can open what some writer seals there. With no writer yet, it goes by levels. */
    Optional<Obstacle> obstacleToReading(Channel channel, DeviceAccess reader, TopicFilter topics) {
        return obstacleTo(Role.READER, channel, reader, topics).or(() -> {
            Predicate<SuiteChoice> works = other -> opensSome(other, channel, reader, topics);
            if (works.test(choice)) {
                return Optional.empty();
            }
            String writers = namedWriter(channel, topics)
                    .map(writer -> "the writer " + writer.id())
                    .orElse("the channel's writers");
            return obstacleInClient(reader, works)
                    .or(() -> Optional.of(
                            ObstacleMessages.noSuite("it has none of the suites that " + writers + " can be given")));
        });
    }

    /** Whether readers with these suites could open what a writer seals. */
    boolean serves(Channel channel, DeviceAccess writer, Set<Suite> readers) {
        return choice.serves(channel, writer, readers);
    }

    Collection<Channel> channels() {
        return site.records().channels();
    }

    /** The distinct sets of suites among the channel's readers that lack some. */
    List<Set<Suite>> narrowReaderSuites(Channel channel) {
        List<Set<Suite>> sets = new ArrayList<>(site.records().readerSuites(channel.id()));
        sets.removeIf(suites -> suites.size() == Suite.values().length);
        return sets;
    }

    /** The lowest level whose writers it could not read, unless the topics name their writer. */
    Optional<AccessLevel> unreadableFrom(Channel channel, DeviceAccess reader, TopicFilter topics) {
        return namedWriter(channel, topics).isPresent() ? Optional.empty() : choice.levelBeyond(channel, reader);
    }

    /** Everyone whom a level in the channel's environment can apply to. */
    public List<String> devicesAround(Channel channel) {
        return devicesByEnvironment.computeIfAbsent(channel.environment(), place -> List.copyOf(site.devicesIn(place)));
    }

    private boolean opensSome(SuiteChoice among, Channel channel, DeviceAccess reader, TopicFilter topics) {
        Set<Suite> suites = among.suitesOf(reader);
        if (reader.narrowsSuites()) {
            if (hasWriter(channel, topics, reader, List.of(channel.id(), suites), it -> serves(channel, it, suites))) {
                return true;
            }
            if (hasWriter(channel, topics, reader, List.of(channel.id()), any -> true)) {
                return false;
            }
        }
        return among.canServe(channel, topics, reader);
    }

    /** The reader itself counts only where the topics name it. */
    private boolean hasWriter(
            Channel channel,
            TopicFilter topics,
            DeviceAccess reader,
            List<Object> question,
            Predicate<DeviceAccess> wanted) {
        Predicate<String> fits = id -> site.accessOf(id)
                .filter(device -> can(Role.WRITER, device, channel))
                .filter(wanted)
                .isPresent();
        return channel.topic()
                .onlyWriterUnder(topics)
                .map(fits::test)
                .orElseGet(() -> twoWriters
                        .computeIfAbsent(
                                question,
                                same -> devicesAround(channel).stream()
                                        .filter(fits)
                                        .limit(2)
                                        .collect(Collectors.toList()))
                        .stream()
                        .anyMatch(id -> !id.equals(reader.id())));
    }

    private Optional<DeviceAccess> namedWriter(Channel channel, TopicFilter topics) {
        return channel.topic()
                .onlyWriterUnder(topics)
                .flatMap(site::accessOf)
                .filter(named -> named.is(Role.WRITER, channel));
    }

    /** Blames a device's link, or else the suites that its client has declared, if nothing more is in the way. */
    private Optional<Obstacle> obstacleInClient(DeviceAccess device, Predicate<SuiteChoice> works) {
        Predicate<Set<Suite>> worksWith = suites -> works.test(new SuiteChoice(site, Map.of(device.id(), suites)));
        return Optional.ofNullable(device.link())
                .filter(link -> worksWith.test(device.declaredProfile().suites()))
                .map(ObstacleMessages::shortLink)
                .or(() -> device.declaredSuites()
                        .filter(declared ->
                                worksWith.test(device.device().narrowedProfile().suites()))
                        .map(declared -> ObstacleMessages.undeclared(device.id(), declared)));
    }
}
