package org.ubipri.prisec.keys.internal.access;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.ubipri.prisec.keys.spi.store.CostProfile;
import org.ubipri.prisec.keys.spi.store.KeyRecords;

/** How much each kind of listener counts in the choice of a channel's suites. */
public final class ListenerWeights {
    /** Each kind adds to the work of every WRITE. */
    private static final int MOST_KINDS = 32;

    private static final Comparator<Map.Entry<CostProfile, Integer>> WEIGHTIEST_FIRST = Comparator.comparing(
                    (Map.Entry<CostProfile, Integer> kind) -> !kind.getKey().isOnBattery())
            .thenComparing(Map.Entry::getValue, Comparator.reverseOrder())
            .thenComparing(kind -> Objects.toString(kind.getKey().calibratedDevice(), ""))
            .thenComparing(kind -> kind.getKey().toString());

    private ListenerWeights() {}

    /** Counts are rounded down to a power of two, so that few newcomers make the writers' keys need a review. */
    public static Map<CostProfile, Integer> on(KeyRecords records, String channel) {
        Map<CostProfile, Integer> weights =
                new HashMap<>(records.countedListeners().countsOn(channel));
        weights.replaceAll((costs, count) -> Integer.highestOneBit(count));
        return weights.size() <= MOST_KINDS
                ? weights
                : weights.entrySet().stream()
                        .sorted(WEIGHTIEST_FIRST)
                        .limit(MOST_KINDS)
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
