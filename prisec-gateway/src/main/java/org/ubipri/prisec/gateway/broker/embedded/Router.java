package org.ubipri.prisec.gateway.broker.embedded;

import static java.util.Objects.requireNonNull;

import io.netty.handler.codec.mqtt.MqttReasonCodes.PubAck;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQExceptionType;
import org.apache.activemq.artemis.api.core.ActiveMQIllegalStateException;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.persistence.OperationContext;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTUtil;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.RoutingContext;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerMessagePlugin;
import org.apache.activemq.artemis.core.transaction.Transaction;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisNames;
import org.ubipri.prisec.gateway.broker.artemis.Publication;
import org.ubipri.prisec.gateway.broker.artemis.QueuedMessages;
import org.ubipri.prisec.gateway.broker.network.ClientConnection;
import org.ubipri.prisec.gateway.broker.queues.BrokerRights;
import org.ubipri.prisec.gateway.broker.queues.Fanout;
import org.ubipri.prisec.gateway.broker.retained.RetainedTopics;

/**
 * Checks and routes each publication in place of Artemis, which would make an address for its topic at the cost of
 * several KiB of memory and a sync. Artemis is told that all publications have one topic, and all wills another.
 */
final class Router implements ActiveMQServerMessagePlugin {
    private final ActiveMQServer server;
    private final BrokerRights rights;
    private final Fanout fanout;
    private final RetainedTopics retained;
    private final ReadWriteLock routing = new ReentrantReadWriteLock();
    private volatile boolean closed;

    Router(ActiveMQServer server, BrokerRights rights, Fanout fanout, RetainedTopics retained) {
        this.server = server;
        this.rights = rights;
        this.fanout = fanout;
        this.retained = retained;
    }

    /** These queues stay empty. Artemis deletes the file of a large message for which it has found none. */
    void open() throws Exception {
        for (SimpleString address : List.of(ArtemisNames.PUBLICATIONS, ArtemisNames.WILLS)) {
            server.createQueue(
                    QueueConfiguration.of(address)
                            .setDurable(false)
                            .setInternal(true)
                            .setAutoCreateAddress(true),
                    true);
        }
    }

    /**
     * Artemis goes on with packets that it has read after it has stopped paging, and at the next start they would
     * overtake all that was paged out. Their connections have ended, so the writers send the refused ones again.
     */
    void close(Duration timeout) throws InterruptedException {
        closed = true;
        if (routing.writeLock().tryLock(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
            routing.writeLock().unlock();
        }
    }

    @Override
    public void beforeMessageRoute(Message message, RoutingContext context, boolean direct, boolean noDuplicates)
            throws ActiveMQException {
        if (!message.containsProperty(MQTTUtil.MQTT_QOS_LEVEL_KEY)) {
            return;
        }
        ClientConnection client =
                requireNonNull(ClientConnection.of(context.getServerSession().getRemotingConnection()));
        boolean isWill = message.getAddressSimpleString().equals(ArtemisNames.WILLS);
        Publication publication = isWill ? client.will() : Publication.takeFrom(message);
        context.setReusable(false);
        context.getContexListing().clear();
        // If no queue takes a large message, the end of this use deletes its file.
        message.usageUp();
        routing.readLock().lock();
        try {
            if (publication != null) {
                route(publication, message, client, context.getTransaction());
            }
        } catch (ActiveMQException e) {
            throw e;
        } catch (Exception e) {
            BrokerRights.disconnectAfter(client, e);
            throw ActiveMQExceptionType.IO_ERROR.createException(e.toString());
        } finally {
            routing.readLock().unlock();
            message.usageDown();
        }
    }

    private void route(Publication publication, Message message, ClientConnection client, @Nullable Transaction tx)
            throws Exception {
        if (closed) {
            throw new ActiveMQIllegalStateException("the broker is stopping");
        }
        if (!rights.mayWrite(client, publication.topic())) {
            refuse(publication, PubAck.NOT_AUTHORIZED, client);
            return;
        }
        QueuedMessages.setTopic(message, publication.topic());
        CompletableFuture<Void> stored = publication.retained()
                ? retained.publish(publication, message, client.user(), tx)
                : fanout.send(publication.topic(), message, tx);
        if (stored == null) {
            refuse(publication, PubAck.QUOTA_EXCEEDED, client);
        } else {
            acknowledgeAfter(stored, client);
        }
    }

    /** Artemis would try a will that was refused again and again, and publish it once the right returns. */
    private static void refuse(Publication publication, PubAck reason, ClientConnection client)
            throws ActiveMQSecurityException {
        if (!publication.isWill()) {
            client.acknowledgements().refuse(publication, reason);
            throw new ActiveMQSecurityException(reason.name());
        }
    }

    /**
     * Artemis answers a packet once its connection's storage operations are done. It counts replications apart from its
     * own writes, and there are none, so that count can stand for publications. They must end in their order.
     */
    private void acknowledgeAfter(CompletableFuture<Void> stored, ClientConnection client) {
        OperationContext operations = server.getStorageManager().getContext();
        operations.replicationLineUp();
        client.acknowledgements().whenStored(stored, failure -> {
            if (failure == null) {
                operations.replicationDone();
            } else {
                operations.onError(ActiveMQExceptionType.IO_ERROR.getCode(), "a message could not be stored");
                client.closeConnection();
            }
        });
    }
}
