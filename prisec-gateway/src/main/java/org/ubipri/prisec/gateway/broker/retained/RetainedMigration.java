package org.ubipri.prisec.gateway.broker.retained;

import java.io.InputStream;
import java.util.List;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.postoffice.QueueBinding;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTUtil;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.MessageReference;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.reader.MessageUtil;
import org.apache.activemq.artemis.utils.collections.LinkedListIterator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisNames;
import org.ubipri.prisec.gateway.broker.artemis.QueuedMessages;

/**
 * Moves the retained values of a data directory of format 1, which has a queue of Artemis's for each, into the store.
 * No quota applies. It runs before any client connects, and may be interrupted and run again.
 */
public final class RetainedMigration {
    private static final Logger LOG = LoggerFactory.getLogger(RetainedMigration.class);

    private RetainedMigration() {}

    public static void run(ActiveMQServer server, RetainedStore store, RetainedTopics topics) throws Exception {
        List<Queue> queues = server.getPostOffice()
                .getAllBindings()
                .filter(binding -> binding.getUniqueName().toString().startsWith(MQTTUtil.MQTT_RETAIN_ADDRESS_PREFIX))
                .map(binding -> ((QueueBinding) binding).getQueue())
                .toList();
        if (queues.isEmpty()) {
            return;
        }
        LOG.info("Moving the values of {} retained topics into the broker's new store", queues.size());
        for (Queue queue : queues) {
            queue.flushIntermediateReferences();
            try (LinkedListIterator<MessageReference> held = queue.browserIterator()) {
                while (held.hasNext()) {
                    copy(held.next().getMessage(), store, topics);
                }
            }
        }
        store.synced().join();
        for (Queue queue : queues) {
            server.destroyQueue(queue.getName(), null, false, true, true, false);
        }
    }

    private static void copy(Message message, RetainedStore store, RetainedTopics topics) throws Exception {
        String user = ArtemisNames.deviceIn(message.getStringProperty(MessageUtil.CONNECTION_ID_PROPERTY_NAME));
        String writer = topics.writerOf(message, user);
        try (InputStream payload = QueuedMessages.payloadOf(message)) {
            store.put(
                    QueuedMessages.topicOf(message),
                    writer,
                    message.getExpiration(),
                    QueuedMessages.mqttPropertiesOf(message),
                    QueuedMessages.payloadBytesOf(message),
                    payload);
        }
    }
}
