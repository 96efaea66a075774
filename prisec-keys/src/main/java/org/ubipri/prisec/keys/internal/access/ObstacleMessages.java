package org.ubipri.prisec.keys.internal.access;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Obstacle;
import org.ubipri.prisec.keys.spi.site.Obstacle.Check;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.suite.Suite;

/** The words for each obstacle that {@code Rights} finds. */
public final class ObstacleMessages {
    public static final String NO_REPORT_TOPIC = "the device has no reportTopic; give it one";

    private ObstacleMessages() {}

    public static Obstacle noChannel(String topic) {
        return new Obstacle(Check.CHANNEL, "no channel covers " + Text.quote(topic), "create a channel for it");
    }

    public static Obstacle failed(
            DeviceAccess.Check check, Role role, Channel channel, DeviceAccess device, SiteView site) {
        return switch (check) {
            case CREDENTIALS -> new Obstacle(Check.CREDENTIALS, "it has no credentials", "issue credentials for it");
            case LEVEL -> tooLow(role, channel, device, site);
            case LISTED ->
                new Obstacle(
                        Check.LISTED,
                        "neither it nor its owner is among the " + list(role) + " of channel " + channel.id()
                                + (channel.groups().isEmpty() ? "" : ", by name or through a group"),
                        "add it or its owner to the channel's " + list(role));
            case TOPIC ->
                new Obstacle(
                        Check.TOPIC,
                        "under " + channel.topic() + " this topic is another device's",
                        "use " + channel.topic().topicsOf(role, device.id()));
        };
    }

    public static Obstacle noSuchReader(Channel channel, String reader) {
        return new Obstacle(
                Check.TOPIC,
                "under " + channel.topic() + " this topic is for " + Text.quote(reader)
                        + ", and there is no such device",
                "put the id of an enrolled device in place of {reader}");
    }

    public static Obstacle noSuite(String problem) {
        return new Obstacle(
                Check.SUITE,
                problem,
                "give it a suite that is strong enough and issue its credentials again, or change the channel's "
                        + "suites or protectAs, or the policy");
    }

    public static Obstacle noRoomForProof(Channel channel, Suite suite, int neededBytes, int frameBytes) {
        return new Obstacle(
                Check.SUITE,
                "with the shortest proof, a message in " + suite + " needs a frame of " + neededBytes
                        + " bytes, and the writer's maxFrameBytes and RAM leave " + frameBytes,
                "send less at a time, allow a suite with a shorter tag, or set proveWriter to false on channel "
                        + channel.id());
    }

    public static Obstacle needsProof(Channel channel) {
        return new Obstacle(
                Check.PROOF,
                "channel " + channel.id() + " proves its writers, and the device's client cannot (NEEDS_PROOF)",
                "upgrade its client or firmware, or set proveWriter to false on the channel until then");
    }

    public static Obstacle shortLink(LinkState link) {
        return new Obstacle(
                Check.SUITE,
                "the credentials of " + link.device() + " are in " + link.suite() + ", and the gateway sends no key"
                        + " longer than that link's " + link.suite().keyBits() + " bits",
                "issue credentials for " + link.device() + " again");
    }

    public static Obstacle undeclared(String device, Set<Suite> declared) {
        return new Obstacle(
                Check.SUITE,
                "the client of " + device + " has declared " + inWords(declared) + ", and needs another here",
                "add a suite to its client or firmware, or change the channel's suites or protectAs, or the policy");
    }

    public static String inWords(Set<Suite> suites) {
        return suites.isEmpty() ? "no known suite" : Names.join(suites);
    }

    public static Obstacle weakArrival(String verb, Suite suite, String fault) {
        return new Obstacle(
                Check.SUITE,
                "its " + verb + " requests come under " + suite + ", but " + fault,
                "give the device credentials in a suite that meets the policy");
    }

    private static Obstacle tooLow(Role role, Channel channel, DeviceAccess device, SiteView site) {
        String place = channel.environment();
        AccessLevel needed = channel.leastLevel(role);
        Presence source = device.presences().get(place);
        String needs = "; " + list(role) + " of channel " + channel.id() + " need " + needed;
        String has = "it is " + device.levelIn(place) + " in " + place;
        Optional<Presence> idle = site.levels().outsideItsHours(Subject.device(device.id()), place, needed);
        if (idle.isPresent()) {
            return new Obstacle(
                    Check.LEVEL,
                    has + " at this hour, since " + idle.get().subject() + " is "
                            + idle.get().level() + " there only" + idle.get().hoursInWords()
                            + calendarOf(site.requireEnvironment(place)) + needs,
                    "wait for those hours, or widen them");
        }
        String owner = device.device().owner();
        if (source == null) {
            return new Obstacle(
                    Check.LEVEL,
                    has + ", since no level is set there for it" + (owner == null ? "" : " or for " + owner) + needs,
                    raise(owner == null ? Subject.device(device.id()) : Subject.user(owner), needed, place));
        }
        return new Obstacle(
                Check.LEVEL,
                has + ", as set for " + source.subject() + source.hoursInWords() + needs,
                mend(source, owner, needed));
    }

    /** A device's own level hides its owner's, so raising the owner's would not always help. */
    private static String mend(Presence source, @Nullable String owner, AccessLevel needed) {
        if (source.subject().kind() != Presence.Kind.GROUP) {
            return raise(source.subject(), needed, source.environment());
        }
        // Raising the group would let in all its users, and a level of the user's own would outlast a block.
        Subject user = Subject.user(requireNonNull(owner));
        return source.level() == AccessLevel.BLOCKED
                ? (source.hasHours() ? "wait for other hours, or " : "") + "take " + user + " out of "
                        + source.subject()
                : raise(user, needed, source.environment());
    }

    private static String raise(Subject subject, AccessLevel needed, String place) {
        return "set " + subject + " to " + needed + " or higher in " + place;
    }

    private static String calendarOf(Environment place) {
        return " (" + place.timeZone() + (place.holidays().isEmpty() ? "" : ", where a holiday is not a weekday") + ")";
    }

    private static String list(Role role) {
        return role == Role.WRITER ? "writers" : "readers";
    }
}
