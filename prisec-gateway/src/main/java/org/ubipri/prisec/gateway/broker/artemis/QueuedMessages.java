package org.ubipri.prisec.gateway.broker.artemis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.message.impl.CoreMessage;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTUtil;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.LargeServerMessage;
import org.apache.activemq.artemis.reader.MessageUtil;
import org.apache.activemq.artemis.utils.collections.TypedProperties;
import org.ubipri.prisec.gateway.broker.RetainedValue;

/** The form of the messages in Artemis's queues. They are stored, so the names here must not change. */
public final class QueuedMessages {
    private static final SimpleString TOPIC = SimpleString.of("topic");
    private static final SimpleString KIND = SimpleString.of("kind");
    private static final SimpleString VERSION = SimpleString.of("version");
    private static final SimpleString MQTT_PROPERTY = SimpleString.of("mqtt.");

    public enum Kind {
        PUBLICATION,
        /** Stands for the retained value of its topic and version, whose payload is read when it is delivered. */
        RETAINED,
        /** Stands for the subscription's retained values that come after its topic, and are no newer than its version. */
        CURSOR,
        /** Stands for the messages that a full queue has dropped. */
        GAP
    }

    private QueuedMessages() {}

    public static Kind kindOf(Message message) {
        String kind = message.getStringProperty(KIND);
        return kind == null ? Kind.PUBLICATION : Kind.valueOf(kind);
    }

    /** In a data directory of format 1, a message has its topic as its address. */
    public static String topicOf(Message message) {
        byte[] topic = message.getBytesProperty(TOPIC);
        return topic == null ? ArtemisNames.original(message.getAddress()) : new String(topic, UTF_8);
    }

    public static long versionOf(Message message) {
        return message.getLongProperty(VERSION);
    }

    public static void setTopic(Message message, String topic) {
        message.putBytesProperty(TOPIC, topic.getBytes(UTF_8));
    }

    public static Message retained(ActiveMQServer server, RetainedValue value, byte[] properties) {
        Message message = placeholder(server, Kind.RETAINED, value.topic()).putLongProperty(VERSION, value.version());
        TypedProperties stored = new TypedProperties();
        stored.decode(Unpooled.wrappedBuffer(properties));
        stored.forEach(message::putObjectProperty);
        message.putStringProperty(MQTTUtil.MQTT_MESSAGE_RETAIN_INITIAL_DISTRIBUTION_KEY, (String) null);
        return message.setExpiration(value.expiresAt());
    }

    public static Message cursor(ActiveMQServer server, String after, long upToVersion) {
        return placeholder(server, Kind.CURSOR, after).putLongProperty(VERSION, upToVersion);
    }

    public static Message gap(ActiveMQServer server) {
        return placeholder(server, Kind.GAP, "");
    }

    /** What a client would publish to clear the topic. */
    public static Message empty(ActiveMQServer server, String topic) {
        Message message = placeholder(server, Kind.PUBLICATION, topic);
        // A body that has never been asked for would be sent as four zeros.
        message.toCore().getBodyBuffer();
        return message;
    }

    private static Message placeholder(ActiveMQServer server, Kind kind, String topic) {
        Message message = new CoreMessage(server.getStorageManager().generateID(), 256)
                .setType(Message.BYTES_TYPE)
                .setAddress(ArtemisNames.PUBLICATIONS)
                .setDurable(true)
                .putIntProperty(MQTTUtil.MQTT_QOS_LEVEL_KEY, 1)
                // Without it, a message would not pass the filter of a subscription with "no local".
                .putStringProperty(MessageUtil.CONNECTION_ID_PROPERTY_NAME, "")
                .putStringProperty(KIND, kind.name());
        setTopic(message, topic);
        return message;
    }

    /** Its QoS and MQTT 5 properties, as {@link #retained} takes them. */
    public static byte[] mqttPropertiesOf(Message message) {
        TypedProperties kept = new TypedProperties();
        for (SimpleString name : message.getPropertyNames()) {
            if (name.startsWith(MQTT_PROPERTY) && !name.equals(MQTTUtil.MQTT_MESSAGE_RETAIN_KEY)) {
                TypedProperties.setObjectProperty(name, message.getObjectProperty(name), kept);
            }
        }
        ByteBuf encoded = Unpooled.buffer(kept.getEncodeSize());
        kept.encode(encoded);
        return ByteBufUtil.getBytes(encoded);
    }

    public static int payloadBytesOf(Message message) throws ActiveMQException {
        return message instanceof LargeServerMessage large
                ? (int) large.getLargeBody().getBodySize()
                : message.toCore().getBodyBufferSize();
    }

    /** Artemis keeps a large payload in a file, and its body buffer would bring all of that into memory. */
    public static InputStream payloadOf(Message message) throws IOException, ActiveMQException {
        return message instanceof LargeServerMessage large
                ? new FileInputStream(large.getAppendFile().getJavaFile())
                : new ByteBufInputStream(
                        message.toCore().getReadOnlyBodyBuffer().byteBuf());
    }
}
