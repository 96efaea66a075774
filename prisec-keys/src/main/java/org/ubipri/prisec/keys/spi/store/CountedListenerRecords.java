package org.ubipri.prisec.keys.spi.store;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The listeners whose costs count in the choice of each channel's suites. */
public interface CountedListenerRecords {
    /** A device has several of these on a channel if it has lately reported another implementation or battery. */
    record CountedListener(String channel, String device, CostProfile costs, long until) {
        public static final long STILL_LISTENING = Long.MAX_VALUE;

        private static final long LINGER_MILLIS = Duration.ofDays(1).toMillis();

        /** It goes on counting for a day. */
        public CountedListener leavingAt(long now) {
            return new CountedListener(channel, device, costs, Math.min(until, now + LINGER_MILLIS));
        }

        public boolean isListening() {
            return until == STILL_LISTENING;
        }
    }

    /** In no order. */
    List<CountedListener> of(String channel, String device);

    /** Takes the place of all that the device has on the channel. */
    void put(String channel, String device, List<CountedListener> entries);

    /** Up to {@code limit}, in any order. */
    List<CountedListener> endedBy(long now, int limit);

    /** How many a channel has with each profile. Later writes may change the result. */
    Map<CostProfile, Integer> countsOn(String channel);

    /** Of those with this profile, the one that counts for longest, and then the one with the lowest id. */
    Optional<CountedListener> firstWith(String channel, CostProfile costs);
}
