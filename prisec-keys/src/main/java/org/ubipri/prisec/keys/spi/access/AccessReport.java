package org.ubipri.prisec.keys.spi.access;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.keys.internal.access.ObstacleMessages;
import org.ubipri.prisec.keys.internal.access.SiteView;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Obstacle;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.ProofPlan;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * Whether a device can write and read a topic, and if not why.
 *
 * @param source the presence that the level came from; null when the device is BLOCKED for want of one
 * @param selection what its next key on the topic would be; null when it cannot write
 * @param proof likewise
 * @param writeObstacle null when it can write
 * @param readObstacle null when it can read
 * @param unreadableFrom when it can read and the writer is not known, the lowest level whose writers it could not read
 */
public record AccessReport(
        @Nullable Channel channel,
        AccessLevel level,
        @Nullable Presence source,
        @Nullable SuitePlan selection,
        @Nullable ProofPlan proof,
        @Nullable Obstacle writeObstacle,
        @Nullable Obstacle readObstacle,
        @Nullable AccessLevel unreadableFrom) {
    public AccessReport stoppedBy(Obstacle both) {
        return new AccessReport(channel, level, source, null, null, both, both, null);
    }

    public static AccessReport of(SiteView site, DeviceAccess device, String topic) {
        TopicFilter exact = TopicFilter.parse(Fields.at("topic", () -> TopicFilter.checkTopic(topic)));
        Channel channel = site.channelOf(topic).orElse(null);
        if (channel == null) {
            Obstacle none = ObstacleMessages.noChannel(topic);
            return new AccessReport(null, AccessLevel.BLOCKED, null, null, null, none, none, null);
        }
        Rights rights = new Rights(site);
        Rights.Writing writing = rights.writing(channel, device, exact);
        Obstacle toRead = rights.obstacleToReading(channel, device, exact).orElse(null);
        if (device.lacksProofsFor(channel)) {
            Obstacle oldClient = ObstacleMessages.needsProof(channel);
            writing = writing.obstacle() == null ? new Rights.Writing(oldClient) : writing;
            toRead = toRead == null ? oldClient : toRead;
        }
        String place = channel.environment();
        return new AccessReport(
                channel,
                device.levelIn(place),
                device.presences().get(place),
                rights.explain(writing),
                writing.proof(),
                writing.obstacle(),
                toRead,
                toRead == null ? rights.unreadableFrom(channel, device, exact).orElse(null) : null);
    }
}
