package org.ubipri.prisec.gateway.broker.retained;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisNames;
import org.ubipri.prisec.gateway.broker.queues.QuotaAlarms;
import org.ubipri.prisec.gateway.broker.queues.QuotaAlarms.Quota;
import org.ubipri.prisec.gateway.broker.queues.Quotas;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;

/**
 * Decides whether a device may retain one more value. One that is past a limit can still replace and clear its values.
 *
 * @param indexBytes the memory for the topics of all devices
 */
public record RetainedQuota(Quotas quotas, long indexBytes, RetainedStore store, QuotaAlarms alarms) {

    boolean admits(String topic, String writer, int bytes) {
        String limit = limitPassed(store.usageOf(writer), store.usageWith(topic, writer, bytes));
        if (limit != null) {
            alarms.raise(
                    Quota.RETAINED,
                    writer.isEmpty() ? ArtemisNames.GATEWAY : writer,
                    "its retained values have reached " + limit
                            + ", so further ones are refused; clear some, or allow more");
        }
        return limit == null;
    }

    private @Nullable String limitPassed(RetainedUsage before, RetainedUsage after) {
        boolean adds = after.values() > before.values();
        if (adds && after.values() > quotas.retainedValues()) {
            return "limits.retained-values (" + quotas.retainedValues() + ")";
        }
        if (after.bytes() > before.bytes() && after.bytes() > quotas.retainedBytes()) {
            return "limits.retained-size (" + DeviceLimits.describeSize(quotas.retainedBytes()) + ")";
        }
        // Each device leaves some free, in proportion to what it takes, so those that retain little find room.
        if (adds && after.heapBytes() > 3 * (indexBytes - store.usage().heapBytes())) {
            return "their share of the gateway's memory";
        }
        return null;
    }
}
