package org.ubipri.prisec.gateway.broker;

import java.io.IOException;
import java.io.InputStream;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Message;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.broker.QuotaAlarms.Quota;
import org.ubipri.prisec.gateway.broker.retained.RetainedStore;
import org.ubipri.prisec.gateway.broker.retained.RetainedUsage;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;

/**
 * Decides whether a device may retain one more value. One that is past a limit can still replace and clear its values.
 *
 * @param indexBytes the memory for the topics of all devices
 */
record RetainedQuota(Quotas quotas, long indexBytes, RetainedStore store, LinkService service, QuotaAlarms alarms) {
    /** What the gateway passes on from CoAP counts against the device that sealed it. Empty if that is not known. */
    String writerOf(Message message, String user) throws IOException, ActiveMQException {
        if (!user.equals(BrokerRights.GATEWAY)) {
            return user;
        }
        try (InputStream payload = QueuedMessages.payloadOf(message)) {
            long keyId = Envelope.parse(payload.readNBytes(Envelope.MAX_OVERHEAD_BYTES))
                    .keyId();
            return service.writerOf(keyId).orElse("");
        } catch (BadFrameException e) {
            return "";
        }
    }

    boolean admits(String topic, String writer, int bytes) {
        String limit = limitPassed(store.usageOf(writer), store.usageWith(topic, writer, bytes));
        if (limit != null) {
            alarms.raise(
                    Quota.RETAINED,
                    writer.isEmpty() ? BrokerRights.GATEWAY : writer,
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
