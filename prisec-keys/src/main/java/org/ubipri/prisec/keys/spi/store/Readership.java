package org.ubipri.prisec.keys.spi.store;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.suite.Suite;

/**
 * A device's present unbroken right to read a channel.
 *
 * @param firstKeyId the first key created after the right began. An id and not a time, so that no clock can move it
 * @param listeningSince when it first asked for the channel's messages, or {@link #NOT_LISTENING}
 * @param suites those that it can be given keys of
 * @param listenerType null until it has asked for the channel's messages as a client that has proofs
 */
public record Readership(
        String channel,
        String device,
        long firstKeyId,
        long listeningSince,
        Set<Suite> suites,
        @Nullable ListenerType listenerType) {
    public static final long NOT_LISTENING = -1;

    public boolean isListening() {
        return listeningSince != NOT_LISTENING;
    }

    public Readership listeningFrom(long now) {
        return new Readership(channel, device, firstKeyId, now, suites, listenerType);
    }

    public Readership withSuites(Set<Suite> newSuites) {
        return new Readership(channel, device, firstKeyId, listeningSince, newSuites, listenerType);
    }

    public Readership with(ListenerType newType) {
        return new Readership(channel, device, firstKeyId, listeningSince, suites, newType);
    }
}
