package org.ubipri.prisec.keys.internal;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.internal.Channel;
import org.ubipri.prisec.access.internal.Presence;
import org.ubipri.prisec.access.internal.Role;
import org.ubipri.prisec.access.internal.Standing;
import org.ubipri.prisec.access.internal.TopicFilter;
import org.ubipri.prisec.internal.Fields;
import org.ubipri.prisec.internal.Text;
import org.ubipri.prisec.selection.Selection;

/**
 * Whether a device can write and read a topic, and if not why, worked out by the code that answers its requests.
 *
 * @param source the presence that the level came from; null when the device is BLOCKED for want of one
 * @param selection what its next key on the topic would be; null when it cannot write
 * @param writeObstacle null when it can write
 * @param readObstacle null when it can read
 * @param unreadableFrom when it can read and the writer is not known, the lowest level whose writers it could not read
 */
public record AccessReport(
        @Nullable Channel channel,
        AccessLevel level,
        @Nullable Presence source,
        @Nullable Selection selection,
        @Nullable Obstacle writeObstacle,
        @Nullable Obstacle readObstacle,
        @Nullable AccessLevel unreadableFrom) {
    /**
     * The first check that failed, and what would mend it.
     *
     * @param check CHANNEL, CREDENTIALS, LEVEL, LISTED, TOPIC or SUITE
     */
    public record Obstacle(String check, String problem, String mend) {}

    static AccessReport of(Turn turn, Standing device, String topic) {
        TopicFilter exact = TopicFilter.parse(Fields.at("topic", () -> TopicFilter.checkTopic(topic)));
        Channel channel = turn.channelOf(topic).orElse(null);
        if (channel == null) {
            Obstacle none =
                    new Obstacle("CHANNEL", "no channel covers " + Text.quote(topic), "create a channel for it");
            return new AccessReport(null, AccessLevel.BLOCKED, null, null, none, none, null);
        }
        SuiteChoice choice = new SuiteChoice(turn);
        Obstacle toWrite = obstacle(Role.WRITER, channel, device, exact).orElse(null);
        Selection selection = null;
        if (toWrite == null) {
            try {
                selection = choice.select(channel, device, channel.topic().scope(device.id(), exact), 0);
            } catch (PrisecException noSuite) {
                toWrite = noSuite(String.valueOf(noSuite.getMessage()));
            }
        }
        Standing writer = channel.topic()
                .onlyWriterUnder(exact)
                .flatMap(turn::standing)
                .filter(named -> named.is(Role.WRITER, channel))
                .orElse(null);
        Obstacle toRead = obstacle(Role.READER, channel, device, exact)
                .or(() -> lackOfSuite(turn, choice, channel, exact, writer, device))
                .orElse(null);
        AccessLevel unreadableFrom = toRead == null && writer == null
                ? choice.levelBeyond(channel, device).orElse(null)
                : null;
        String place = channel.environment();
        return new AccessReport(
                channel,
                device.levelIn(place),
                device.presences().get(place),
                selection,
                toWrite,
                toRead,
                unreadableFrom);
    }

    private static Optional<Obstacle> lackOfSuite(
            Turn turn,
            SuiteChoice choice,
            Channel channel,
            TopicFilter topic,
            @Nullable Standing writer,
            Standing reader) {
        if (!choice.canServe(channel, topic, reader)) {
            return Optional.of(noSuite("it has none of the suites that the channel's writers can be given"));
        }
        // With no key in use the reader may listen, for the sake of the lowest writer that the channel admits.
        if (writer != null
                && reader.lacksSomeSuite()
                && turn.activeKeysFor(reader, channel, topic).isEmpty()
                && !choice.couldServeFirstKey(channel, topic, writer, reader)) {
            return Optional.of(noSuite("it has none of the suites that the writer " + writer.id() + " can be given"));
        }
        return Optional.empty();
    }

    private static Obstacle noSuite(String problem) {
        return new Obstacle(
                "SUITE",
                problem,
                "give it a suite that is strong enough and issue its credentials again, or change the channel's "
                        + "suites or protectAs, or the policy");
    }

    static Optional<Obstacle> obstacle(Role role, Channel channel, Standing device, TopicFilter topic) {
        String list = list(role);
        return device.failedCheck(role, channel, topic).map(check -> switch (check) {
            case CREDENTIALS -> new Obstacle(check.name(), "it has no credentials", "issue credentials for it");
            case LEVEL -> tooLow(role, channel, device);
            case LISTED ->
                new Obstacle(
                        check.name(),
                        "neither it nor its owner is among the " + list + " of channel " + channel.id(),
                        "add it or its owner to the channel's " + list);
            case TOPIC ->
                new Obstacle(
                        check.name(),
                        "under " + channel.topic() + " this topic is another device's",
                        "use " + channel.topic().topicsOf(role, device.id()));
        });
    }

    private static Obstacle tooLow(Role role, Channel channel, Standing device) {
        String place = channel.environment();
        AccessLevel needed = channel.leastLevel(role);
        Presence source = device.presences().get(place);
        String owner = device.device().owner();
        String has = source == null
                ? "it is BLOCKED in " + place + ", since no level is set there for it"
                        + (owner == null ? "" : " or for " + owner)
                : "it is " + source.level() + " in " + place + ", as set for " + source.subject();
        // A device's own level hides its owner's, so raising the owner's would not always help.
        Presence.Subject toRaise = source != null
                ? source.subject()
                : owner == null ? Presence.Subject.device(device.id()) : Presence.Subject.user(owner);
        return new Obstacle(
                Standing.Check.LEVEL.name(),
                has + "; " + list(role) + " of channel " + channel.id() + " need " + needed,
                "set " + toRaise + " to " + needed + " or higher in " + place);
    }

    private static String list(Role role) {
        return role == Role.WRITER ? "writers" : "readers";
    }
}
