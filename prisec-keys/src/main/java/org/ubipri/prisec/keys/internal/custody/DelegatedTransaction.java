package org.ubipri.prisec.keys.internal.custody;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.access.ObstacleMessages;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Obstacle;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** A transaction in which the gateway acts for a device: it checks that device's rights and audits its refusals. */
public record DelegatedTransaction(KeyTransaction tx, DeviceAccess device) {
    /** Throws {@link SiteException} if there is no such device. */
    public static DelegatedTransaction as(String device, KeyTransaction tx) {
        return new DelegatedTransaction(tx, tx.site().accessOf(tx.site().requireDevice(device)));
    }

    /** The channel of a topic on which the device has this role. */
    Channel channelFor(Role role, String topic, String what) {
        Channel channel =
                tx.site().channelOf(topic).orElseThrow(() -> refuse(ObstacleMessages.noChannel(topic), null, what));
        new Rights(tx.site())
                .obstacleTo(role, channel, device, TopicFilter.parse(topic))
                .ifPresent(obstacle -> {
                    throw refuse(obstacle, channel, what);
                });
        return channel;
    }

    public PrisecException refuse(Obstacle obstacle, @Nullable Channel channel, String what) {
        return refuse(obstacle.reason(), channel, null, what, obstacle.describe());
    }

    /** Notes a refusal in the audit trail, and returns it for throwing. */
    public PrisecException refuse(
            Reason reason, @Nullable Channel channel, @Nullable Long keyId, String what, String why) {
        String detail = what + ": " + why;
        tx.recordRefusal(reason, device.id(), channel == null ? null : channel.id(), keyId, detail);
        return new PrisecException(reason, detail);
    }
}
