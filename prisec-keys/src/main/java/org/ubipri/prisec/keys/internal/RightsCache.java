package org.ubipri.prisec.keys.internal;

import java.util.Collection;
import java.util.Map;
import java.util.function.Supplier;
import org.ubipri.prisec.access.internal.TopicRights;
import org.ubipri.prisec.internal.RecentMap;

/** Lets a broker ask for a device's rights on every message without a trip to the store. */
final class RightsCache {
    private static final int DEVICES_REMEMBERED = Math.min(HeapPlan.OF_THIS_PROCESS.rows(), 100_000);

    private final Map<String, TopicRights> byDevice = new RecentMap<>(DEVICES_REMEMBERED);
    private long changes;

    TopicRights of(String device, Supplier<TopicRights> load) {
        long changesBefore;
        synchronized (this) {
            TopicRights known = byDevice.get(device);
            if (known != null) {
                return known;
            }
            changesBefore = changes;
        }
        TopicRights loaded = load.get();
        synchronized (this) {
            // A change during the load may have outdated it, and would not come again to say so.
            if (changes == changesBefore) {
                byDevice.put(device, loaded);
            }
        }
        return loaded;
    }

    synchronized void forgetAll() {
        changes++;
        byDevice.clear();
    }

    synchronized void forget(Collection<String> devices) {
        if (!devices.isEmpty()) {
            changes++;
            devices.forEach(byDevice::remove);
        }
    }
}
