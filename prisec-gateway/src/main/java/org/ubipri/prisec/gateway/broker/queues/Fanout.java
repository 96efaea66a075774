package org.ubipri.prisec.gateway.broker.queues;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.protocol.mqtt.SubscriptionItem;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.transaction.Transaction;
import org.apache.activemq.artemis.reader.MessageUtil;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisNames;
import org.ubipri.prisec.gateway.broker.artemis.QueueWriter;
import org.ubipri.prisec.gateway.broker.artemis.QueuedMessages;
import org.ubipri.prisec.spi.topics.LinkTopics;

/** Queues a message for the subscriptions that match its topic, as far as their devices' quotas allow. Thread-safe. */
public record Fanout(
        ActiveMQServer server,
        SubscriptionQueues queues,
        BrokerSessions sessions,
        QueueQuota quota,
        QueueWriter writer) {
    /**
     * The queues whose readers are away and may not read the topic, and whose quota it would use up for nothing. It may
     * ask the key service, so call it with no lock held.
     */
    public Set<Queue> barredFrom(String topic) throws Exception {
        return queues.matching(topic).stream()
                .filter(queue -> isBarred(queue, topic))
                .collect(Collectors.toSet());
    }

    private boolean isBarred(Queue queue, String topic) {
        return queue.getConsumerCount() == 0 && !sessions.anyMayRead(queue, topic);
    }

    /** Completes once it is on disk, or at once if that is left to the transaction. Call it with no lock held. */
    public CompletableFuture<Void> send(String topic, Message message, @Nullable Transaction tx) throws Exception {
        return send(topic, message, tx, queue -> isBarred(queue, topic));
    }

    /** For a caller that holds a lock, and has asked {@link #barredFrom} before it took it. */
    public CompletableFuture<Void> send(
            String topic, Message message, @Nullable Transaction tx, Predicate<Queue> barred) throws Exception {
        boolean onLink = LinkTopics.ALL.matches(topic);
        String sender = message.getStringProperty(MessageUtil.CONNECTION_ID_PROPERTY_NAME);
        List<Queue> recipients = new ArrayList<>();
        CompletableFuture<Void> gaps = CompletableFuture.completedFuture(null);
        for (Queue queue : queues.matching(topic)) {
            if (barred.test(queue)
                    || (onLink && !BrokerRights.mayReadLink(SubscriptionQueues.deviceOf(queue), topic))
                    || refusesOwnMessages(queue, sender)) {
                continue;
            }
            switch (quota.offer(queue, message.getPersistentSize(), onLink)) {
                case TAKE -> recipients.add(queue);
                case BEGIN_GAP ->
                    gaps = CompletableFuture.allOf(gaps, writer.add(QueuedMessages.gap(server), List.of(queue), tx));
                case DROP -> {}
            }
        }
        return CompletableFuture.allOf(gaps, writer.add(message, recipients, tx));
    }

    /** MQTT 5's "no local". Artemis would leave such a message in the queue for ever. */
    private boolean refusesOwnMessages(Queue queue, String sender) {
        if (!ArtemisNames.isQueueOf(sender, queue)) {
            return false;
        }
        SubscriptionItem item = BrokerSessions.subscriptionOf(queue, sender, server);
        return item != null && item.getSubscription().option().isNoLocal();
    }
}
