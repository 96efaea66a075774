package org.ubipri.prisec.keys.internal.access;

import java.util.Collection;
import java.util.Map;
import java.util.function.Supplier;
import org.ubipri.prisec.keys.spi.link.HeapPlan;
import org.ubipri.prisec.keys.spi.site.TopicRights;
import org.ubipri.prisec.spi.util.LruMap;

/** Lets a broker ask for a device's rights on every message without a trip to the store. */
public final class RightsCache {
    private static final int DEVICES_REMEMBERED = Math.min(HeapPlan.OF_THIS_PROCESS.rows(), 100_000);

    private final Map<String, TopicRights> byDevice = new LruMap<>(DEVICES_REMEMBERED);
    private long changes;

    public TopicRights of(String device, Supplier<TopicRights> load) {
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

    public synchronized void forgetAll() {
        changes++;
        byDevice.clear();
    }

    public synchronized void forget(Collection<String> devices) {
        if (!devices.isEmpty()) {
            changes++;
            devices.forEach(byDevice::remove);
        }
    }
}
