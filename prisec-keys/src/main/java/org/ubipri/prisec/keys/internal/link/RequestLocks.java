package org.ubipri.prisec.keys.internal.link;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.ubipri.prisec.keys.internal.access.SiteView;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.StoreLock;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** Finds the locks that a request needs: its sender's, and those of the environments that it is about. */
final class RequestLocks {
    /** A database has room for only so many, and a batch has many requests. */
    private static final int MOST = 16;

    private RequestLocks() {}

    static Set<StoreLock> of(SiteView site, String device, LinkRequest request) {
        Set<StoreLock> locks = new HashSet<>();
        locks.add(StoreLock.device(device));
        request.parts().stream().flatMap(part -> ofPart(site, part)).forEach(locks::add);
        return locks.size() > MOST ? Set.of(StoreLock.SITE) : locks;
    }

    private static Stream<StoreLock> ofPart(SiteView site, LinkRequest part) {
        if (part instanceof LinkRequest.Write write) {
            return site.channelOf(write.topic()).stream()
                    .map(Channel::environment)
                    .map(StoreLock::sharedEnvironment);
        } else if (part instanceof LinkRequest.Read read) {
            return ofKey(site, read.keyId(), StoreLock::environment);
        } else if (part instanceof LinkRequest.Renew renew) {
            return ofKey(site, renew.keyId(), StoreLock::sharedEnvironment);
        } else if (part instanceof LinkRequest.Check check) {
            return ofKey(site, check.keyId(), StoreLock::sharedEnvironment);
        }
        TopicFilter filter = TopicFilter.parse(((LinkRequest.Listen) part).filter());
        return site.records().channelIndex().overlapping(filter).stream()
                .map(channel -> StoreLock.environment(channel.environment()));
    }

    /** A reader must pass the channel as it was and as it is. Only the site's holder knows that a key does not exist. */
    private static Stream<StoreLock> ofKey(SiteView site, long id, Function<String, StoreLock> lock) {
        return site.records()
                .key(id)
                .map(Key::channel)
                .flatMap(was -> site.records().channel(was.id()).map(is -> Stream.of(was, is)))
                .map(channels -> channels.map(Channel::environment).map(lock))
                .orElse(Stream.of(StoreLock.SITE));
    }
}
