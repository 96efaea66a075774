package org.ubipri.prisec.gateway.broker.embedded;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.LargeServerMessage;
import org.apache.activemq.artemis.core.server.MessageReference;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.server.ServerConsumer;
import org.apache.activemq.artemis.core.server.ServerSession;
import org.apache.activemq.artemis.core.server.impl.AckReason;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerConnectionPlugin;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerConsumerPlugin;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerMessagePlugin;
import org.apache.activemq.artemis.core.transaction.Transaction;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.broker.network.ClientConnection;
import org.ubipri.prisec.gateway.broker.network.NetworkLimits;

/**
 * Attaches a {@link ClientConnection} to each of Artemis's connections, and prompts the deliveries that Artemis would
 * leave waiting.
 */
final class ArtemisHooks
        implements ActiveMQServerConnectionPlugin, ActiveMQServerConsumerPlugin, ActiveMQServerMessagePlugin {
    private static final Logger LOG = LoggerFactory.getLogger(ArtemisHooks.class);
    private static final long[] PROMPT_AFTER_MILLIS = {20, 500, 5000};
    private static final long PROMPT_OTHERS_AFTER_MILLIS = 50;

    private final ActiveMQServer server;
    private final NetworkLimits network;
    private final Set<String> sessionsToPrompt = ConcurrentHashMap.newKeySet();

    ArtemisHooks(ActiveMQServer server, NetworkLimits network) {
        this.server = server;
        this.network = network;
    }

    @Override
    public void afterCreateConnection(RemotingConnection connection) {
        ClientConnection.install(
                connection, network, queue -> server.locateQueue(queue) != null, server.getIoCriticalErrorListener());
    }

    /**
     * Artemis starts a consumer just before it notes the subscription's QoS. A message that leaves in between is put
     * back, and would stay in its queue until another came.
     */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void afterCreateConsumer(ServerConsumer consumer) {
        for (long millis : PROMPT_AFTER_MILLIS) {
            server.getScheduledPool().schedule(consumer::promptDelivery, millis, TimeUnit.MILLISECONDS);
        }
    }

    /**
     * A client's subscriptions share its window of deliveries, but Artemis offers a freed place only to the one that had
     * it. What the others could not send would stay in their queues until more came. The place is freed after this call.
     */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void messageAcknowledged(
            @Nullable Transaction tx, MessageReference reference, AckReason reason, @Nullable ServerConsumer consumer) {
        if (consumer != null && sessionsToPrompt.add(consumer.getSessionID())) {
            String id = consumer.getSessionID();
            server.getScheduledPool()
                    .schedule(() -> promptWaiting(id), PROMPT_OTHERS_AFTER_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private void promptWaiting(String sessionId) {
        sessionsToPrompt.remove(sessionId);
        ServerSession session = server.getSessionByID(sessionId);
        if (session != null) {
            for (ServerConsumer consumer : session.getServerConsumers()) {
                Queue queue = consumer.getQueue();
                if (queue.getMessageCount() > queue.getDeliveringCount()) {
                    consumer.promptDelivery();
                }
            }
        }
    }

    /** Artemis has put a large message into a file before it asks whether it may be sent. */
    @Override
    public void onSendException(
            ServerSession session, Transaction tx, Message message, boolean direct, boolean noQueue, Exception cause) {
        if (message instanceof LargeServerMessage large) {
            try {
                large.deleteFile();
            } catch (Exception e) {
                LOG.warn("The file of a refused message could not be deleted", e);
            }
        }
    }
}
