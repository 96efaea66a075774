package org.ubipri.prisec.gateway.channels;

import java.util.Collection;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.keys.spi.site.Channel;

/** Reminds the operator, at each start, of the channels on which a reader can speak for a writer. */
public final class UnprovenChannels {
    private static final Logger LOG = LoggerFactory.getLogger(UnprovenChannels.class);
    private static final int MOST_NAMED = 100;

    private UnprovenChannels() {}

    public static void warnOf(Collection<Channel> channels) {
        List<String> ids = channels.stream()
                .filter(channel -> !channel.proveWriter())
                .map(Channel::id)
                .toList();
        if (ids.isEmpty()) {
            return;
        }
        int unnamed = Math.max(0, ids.size() - MOST_NAMED);
        LOG.warn(
                "Any reader can seal in a writer's name on these channels, whose proveWriter is false: {}{}. Upgrade"
                        + " their devices' clients, then set proveWriter to true in the console or the site file; the"
                        + " console and apply --dry-run first show what that costs",
                String.join(", ", ids.subList(0, ids.size() - unnamed)),
                unnamed == 0 ? "" : " and " + unnamed + " more (GET /api/v1/channels?proveWriter=false lists all)");
    }
}
