package org.ubipri.prisec.keys.internal.access;

import java.util.Optional;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.store.SealedBy;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * What a writer needs a key for.
 *
 * @param usualBytes 0 if it is unknown
 */
public record KeyRequest(Channel channel, DeviceAccess writer, TopicFilter scope, int usualBytes, SealedBy sealedBy) {
    /** The key's one reader, on a channel whose topics name it. */
    Optional<DeviceAccess> addressee(SiteView site) {
        return channel.topic().addressee(scope).flatMap(site::accessOf);
    }
}
