package org.ubipri.prisec.gateway.broker;

import java.nio.ByteBuffer;
import org.apache.activemq.artemis.api.core.ActiveMQBuffer;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ICoreMessage;
import org.apache.activemq.artemis.core.message.LargeBodyReader;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTUtil;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.MessageReference;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.utils.collections.LinkedListIterator;
import org.ubipri.prisec.envelope.internal.Envelope;

/** Reads the first bytes of what the embedded broker retains on a topic: enough for an envelope's header, or none. */
final class RetainedHeads {
    static final int BYTES = Envelope.MAX_OVERHEAD_BYTES;

    private RetainedHeads() {}

    /** Artemis sends retained messages apart from its answers, so a client could never tell that there is none. */
    static byte[] in(ActiveMQServer server, String topic) {
        Queue queue = server.locateQueue(
                MQTTUtil.MQTT_RETAIN_ADDRESS_PREFIX + ArtemisNames.topic(topic).replace('/', '.'));
        if (queue == null) {
            return new byte[0];
        }
        try (LinkedListIterator<MessageReference> held = queue.browserIterator()) {
            return held.hasNext() ? headOf(held.next().getMessage().toCore()) : new byte[0];
        } catch (ActiveMQException e) {
            throw new IllegalStateException("a retained message cannot be read", e);
        }
    }

    private static byte[] headOf(ICoreMessage message) throws ActiveMQException {
        if (!message.isLargeMessage()) {
            ActiveMQBuffer body = message.getReadOnlyBodyBuffer();
            byte[] head = new byte[Math.min(BYTES, body.readableBytes())];
            body.readBytes(head);
            return head;
        }
        // Its body buffer would bring the whole file into memory.
        try (LargeBodyReader body = message.getLargeBodyReader()) {
            body.open();
            ByteBuffer head = ByteBuffer.allocate(BYTES);
            body.readInto(head);
            return head.array();
        }
    }
}
