package org.ubipri.prisec.gateway.broker.queues;

import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerQueuePlugin;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisNames;
import org.ubipri.prisec.gateway.broker.queues.QuotaAlarms.Quota;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.util.LruMap;

/** Decides whether a device may have one more subscription, and one of its queues one more message. Thread-safe. */
public final class QueueQuota implements ActiveMQServerQueuePlugin {
    /** The part of a quota that must come free before a full device gets messages again, so that gaps are few. */
    private static final int MARGIN_DIVISOR = 10;

    /** More than the replies that a client can be waiting for. */
    private static final int LINK_MESSAGES = 1024;

    private static final int DEVICES_REMEMBERED = 10_000;

    enum Verdict {
        TAKE,
        /** The first of a run of messages that are dropped. Its reader has to be told. */
        BEGIN_GAP,
        DROP
    }

    /** What was left at the last count, less what has been queued since. */
    private static final class Room {
        long messages;
        long bytes;
        boolean full;
    }

    private final Quotas quotas;
    private final SubscriptionQueues queues;
    private final QuotaAlarms alarms;
    private final Map<String, Room> rooms = new LruMap<>(DEVICES_REMEMBERED);
    private final Set<Queue> inGap = Collections.newSetFromMap(new WeakHashMap<>());

    public QueueQuota(Quotas quotas, SubscriptionQueues queues, QuotaAlarms alarms) {
        this.quotas = quotas;
        this.queues = queues;
        this.alarms = alarms;
    }

    /** Each takes about 13 KiB of heap. A device that is refused can still reach the key service, and so publish. */
    @Override
    public void beforeCreateQueue(QueueConfiguration queue) throws ActiveMQSecurityException {
        String device = String.valueOf(queue.getUser());
        if (queues.countOf(device) < quotas.subscriptions()
                || device.equals(ArtemisNames.GATEWAY)
                || (!queue.isDurable()
                        && ArtemisNames.original(queue.getAddress().toString()).equals(LinkTopics.down(device)))) {
            return;
        }
        alarms.raise(
                Quota.SUBSCRIPTIONS,
                device,
                "its sessions have as many subscriptions as limits.subscriptions (" + quotas.subscriptions()
                        + ") allows, so further ones are refused; end a session that it has left, or raise the limit");
        throw new ActiveMQSecurityException("too many subscriptions");
    }

    synchronized Verdict offer(Queue queue, long bytes, boolean onLink) {
        String device = SubscriptionQueues.deviceOf(queue);
        // The gateway's own queues feed CoAP readers, which have limits of their own.
        if (device.equals(ArtemisNames.GATEWAY) || takeRoom(device, bytes) || isKeepingUp(queue, onLink)) {
            inGap.remove(queue);
            return Verdict.TAKE;
        }
        alarms.raise(
                Quota.QUEUED,
                device,
                "its sessions hold as much as limits.queued-messages (" + quotas.queuedMessages()
                        + ") or limits.queued-size (" + DeviceLimits.describeSize(quotas.queuedBytes())
                        + ") allows, so new messages for it are dropped; end a session that it has left, or raise the limit");
        return inGap.add(queue) ? Verdict.BEGIN_GAP : Verdict.DROP;
    }

    /** The reader has been told of the gap, so one more dropped message begins another. */
    public synchronized void gapDelivered(Queue queue) {
        inGap.remove(queue);
    }

    private boolean takeRoom(String device, long bytes) {
        Room room = rooms.computeIfAbsent(device, unknown -> new Room());
        if (room.full || room.messages <= 0 || room.bytes <= 0) {
            count(device, room);
        }
        room.messages--;
        room.bytes -= bytes;
        return !room.full;
    }

    private void count(String device, Room room) {
        room.messages = quotas.queuedMessages();
        room.bytes = quotas.queuedBytes();
        for (Queue queue : queues.of(device)) {
            room.messages -= queue.getMessageCount();
            room.bytes -= queue.getPersistentSize();
        }
        room.full = room.full
                ? room.messages <= quotas.queuedMessages() / MARGIN_DIVISOR
                        || room.bytes <= quotas.queuedBytes() / MARGIN_DIVISOR
                : room.messages <= 0 || room.bytes <= 0;
    }

    /** A session that a device has abandoned must not starve its running programs, nor keep their keys from them. */
    private boolean isKeepingUp(Queue queue, boolean onLink) {
        long waiting = queue.getMessageCount();
        boolean withinMargin = waiting <= quotas.queuedMessages() / MARGIN_DIVISOR
                && queue.getPersistentSize() <= quotas.queuedBytes() / MARGIN_DIVISOR;
        return queue.getConsumerCount() > 0 && (withinMargin || (onLink && waiting < LINK_MESSAGES));
    }
}
