package org.ubipri.prisec.keys.internal.lifecycle;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.ubipri.prisec.keys.internal.access.ListenerWeights;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.CostProfile;
import org.ubipri.prisec.keys.spi.store.CountedListenerRecords.CountedListener;
import org.ubipri.prisec.keys.spi.store.KeyRecords;

/**
 * Keeps the list of listeners whose costs count on each channel. One that leaves, or reports another implementation or
 * battery, also goes on counting as it was for a day. So within a day the list only grows, and the choice cannot flap.
 */
public final class CountedListeners {
    private CountedListeners() {}

    /** Returns whether the channel's writers may now be given other suites. */
    public static boolean count(KeyTransaction tx, String channel, DeviceAccess listener) {
        CostProfile costs = tx.site().costsOf(listener);
        CountedListener current = new CountedListener(channel, listener.id(), costs, CountedListener.STILL_LISTENING);
        List<CountedListener> before = tx.records().countedListeners().of(channel, listener.id());
        if (before.contains(current)) {
            return false;
        }
        List<CountedListener> after = new ArrayList<>(List.of(current));
        for (CountedListener former : before) {
            // An operator who corrects a profile expects that to count at once.
            if (former.costs().isSameHardwareAs(costs) && !former.costs().equals(costs)) {
                after.add(former.leavingAt(tx.now()));
            }
        }
        return put(tx.records(), channel, listener.id(), after);
    }

    /** As {@link #count}, for a reader whose costs may have changed, and which may never have listened. */
    static boolean recount(KeyTransaction tx, String channel, DeviceAccess reader) {
        return tx.records().countedListeners().of(channel, reader.id()).stream().anyMatch(CountedListener::isListening)
                && count(tx, channel, reader);
    }

    /** Has the keys that a device reads follow a change of its own calibration. */
    public static void followCalibration(KeyTransaction tx, DeviceAccess device) {
        KeyRecords records = tx.records();
        for (Channel channel : tx.records().channelIndex().withRole(Role.READER, device)) {
            recount(tx, channel.id(), device);
            tx.reviewSuites(records.activeKeysOn(channel.id()));
        }
    }

    /** Forgets up to {@code limit} whose day is over, and has keys follow. */
    public static void expire(KeyTransaction tx, int limit) {
        KeyRecords records = tx.records();
        Set<String> changed = new LinkedHashSet<>();
        for (CountedListener ended : records.countedListeners().endedBy(tx.now(), limit)) {
            List<CountedListener> left =
                    new ArrayList<>(records.countedListeners().of(ended.channel(), ended.device()));
            left.remove(ended);
            if (put(records, ended.channel(), ended.device(), left)) {
                changed.add(ended.channel());
            }
        }
        changed.forEach(channel -> tx.reviewSuites(records.activeKeysOn(channel)));
    }

    private static boolean put(KeyRecords records, String channel, String device, List<CountedListener> entries) {
        Map<CostProfile, Integer> weights = ListenerWeights.on(records, channel);
        records.countedListeners().put(channel, device, entries);
        return !ListenerWeights.on(records, channel).equals(weights);
    }
}
