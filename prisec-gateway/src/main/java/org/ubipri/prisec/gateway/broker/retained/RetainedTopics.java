package org.ubipri.prisec.gateway.broker.retained;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.server.MessageReference;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.transaction.Transaction;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.broker.RetainedValue;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisNames;
import org.ubipri.prisec.gateway.broker.artemis.Publication;
import org.ubipri.prisec.gateway.broker.artemis.QueuedMessages;
import org.ubipri.prisec.gateway.broker.queues.Fanout;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * Stores retained messages and delivers them to subscriptions. A new subscription gets the values of one moment, a few
 * at a time, and after them each later message. Thread-safe.
 */
public final class RetainedTopics {
    private static final int BATCH_VALUES = 64;
    private static final int BATCH_PROPERTY_BYTES = 64 << 10;

    private final RetainedStore store;
    private final RetainedQuota quota;
    private final Fanout fanout;
    private final LinkService service;

    public RetainedTopics(RetainedStore store, RetainedQuota quota, Fanout fanout, LinkService service) {
        this.store = store;
        this.quota = quota;
        this.fanout = fanout;
        this.service = service;
    }

    /** Completes once all is on disk. Null if the writer's quota refuses it. */
    public @Nullable CompletableFuture<Void> publish(
            Publication publication, Message message, String user, @Nullable Transaction tx) throws Exception {
        String writer = writerOf(message, user);
        byte[] properties = QueuedMessages.mqttPropertiesOf(message);
        int payloadBytes = QueuedMessages.payloadBytesOf(message);
        String topic = publication.topic();
        Set<Queue> barred = fanout.barredFrom(topic);
        CompletableFuture<Void> stored;
        synchronized (this) {
            if (payloadBytes == 0 || quota.admits(topic, writer, properties.length + payloadBytes)) {
                try (InputStream payload = QueuedMessages.payloadOf(message)) {
                    store.put(topic, writer, message.getExpiration(), properties, payloadBytes, payload);
                }
            } else if (publication.isWill()) {
                // Nobody is left to refuse, and the value before it must not outlive its device.
                store.put(topic, writer, 0, properties, 0, InputStream.nullInputStream());
            } else {
                return null;
            }
            stored = CompletableFuture.allOf(store.synced(), fanout.send(topic, message, tx, barred::contains));
        }
        if (tx != null) {
            // Once its packet id is committed, a QoS 2 message that is sent again is acknowledged and not routed.
            store.synced().join();
        }
        return stored;
    }

    /** What the gateway passes on from CoAP counts against the device that sealed it. Empty if that is not known. */
    String writerOf(Message message, String user) throws IOException, ActiveMQException {
        if (!user.equals(ArtemisNames.GATEWAY)) {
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

    /** As empty retained messages would, so that subscribers hear of it. Returns how many, once that is on disk. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failed write to a queue stops the broker.
    public long clear(Stream<RetainedValue> values) throws Exception {
        long cleared = 0;
        for (Iterator<RetainedValue> each = values.iterator(); each.hasNext(); ) {
            RetainedValue value = each.next();
            synchronized (this) {
                if (store.remove(value)) {
                    cleared++;
                    Message empty = QueuedMessages.empty(fanout.server(), value.topic());
                    fanout.send(value.topic(), empty, null, queue -> false);
                }
            }
        }
        store.synced().join();
        return cleared;
    }

    /** Subscribers know of a value's expiry from the message itself. */
    public void dropExpired() throws IOException {
        for (RetainedValue value : store.all().filter(RetainedValue::hasExpired).toList()) {
            store.remove(value);
        }
    }

    /** Blocks until the value is on disk, since the answer may stand for an acknowledgement. */
    public byte[] head(String topic) {
        try {
            ByteBuffer head;
            synchronized (store) {
                RetainedValue value =
                        store.get(topic).filter(held -> !held.hasExpired()).orElse(null);
                head = value == null ? null : store.payload(topic, value.version(), Envelope.MAX_OVERHEAD_BYTES);
            }
            store.synced().join();
            return head == null ? new byte[0] : ByteBufUtil.getBytes(Unpooled.wrappedBuffer(head));
        } catch (IOException e) {
            throw new UncheckedIOException("a retained value cannot be read", e);
        }
    }

    /** They come behind whatever the queue already holds. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failed write stops the broker.
    public void sendTo(Queue queue) throws Exception {
        if (valuesFor(queue, "").findAny().isPresent()) {
            synchronized (this) {
                Message cursor = QueuedMessages.cursor(fanout.server(), "", store.version());
                fanout.writer().add(cursor, List.of(queue));
            }
        }
    }

    /** Puts the next values in the place of a cursor that is being delivered, with a new cursor after them. */
    public void advance(MessageReference cursor, Predicate<String> readable) throws Exception {
        long version = QueuedMessages.versionOf(cursor.getMessage());
        Iterator<RetainedValue> rest = valuesFor(cursor.getQueue(), QueuedMessages.topicOf(cursor.getMessage()))
                .filter(value -> value.version() <= version && !value.hasExpired() && readable.test(value.topic()))
                .iterator();
        List<Message> batch = new ArrayList<>();
        int propertyBytes = 0;
        while (rest.hasNext()) {
            RetainedValue value = rest.next();
            byte[] properties = store.properties(value);
            if (properties != null) {
                batch.add(QueuedMessages.retained(fanout.server(), value, properties));
                propertyBytes += properties.length;
            }
            if (batch.size() == BATCH_VALUES || propertyBytes >= BATCH_PROPERTY_BYTES) {
                batch.add(QueuedMessages.cursor(fanout.server(), value.topic(), version));
                break;
            }
        }
        fanout.writer().addInPlaceOf(cursor, batch);
    }

    /** Null if the topic has changed since; the subscription then has that change in its queue. */
    public @Nullable ByteBuffer payloadOf(Message placeholder) throws IOException {
        return store.payload(
                QueuedMessages.topicOf(placeholder), QueuedMessages.versionOf(placeholder), Integer.MAX_VALUE);
    }

    private Stream<RetainedValue> valuesFor(Queue queue, String after) {
        String filter = ArtemisNames.filterOf(queue);
        // One that PRISEC would refuse, such as $SYS/#, matches no topic that can be written.
        return TopicFilter.isTopic(filter.replace('+', 'x').replace('#', 'x'))
                ? store.under(TopicFilter.parse(filter), after)
                : Stream.empty();
    }
}
