package org.ubipri.prisec.gateway.broker;

import java.time.Duration;
import java.util.List;
import org.apache.activemq.artemis.core.postoffice.QueueBinding;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTConnection;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTSessionState;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTStateManager;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.Queue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends the sessions that nobody has come back to, which would collect messages for ever. Artemis's own expiry cannot be
 * over 24 days, and leaves the queues of a session that has not connected since the start.
 */
final class SessionExpiry implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(SessionExpiry.class);

    private final ActiveMQServer server;
    private final Duration absence;
    private final long startedAt = System.currentTimeMillis();

    SessionExpiry(ActiveMQServer server, Duration absence) {
        this.server = server;
        this.absence = absence;
    }

    static List<Queue> queuesStartingWith(String prefix, ActiveMQServer server) {
        return server.getPostOffice()
                .getAllBindings()
                .filter(binding -> binding.getUniqueName().toString().startsWith(prefix))
                .map(binding -> ((QueueBinding) binding).getQueue())
                .toList();
    }

    static void delete(Queue queue) {
        try {
            queue.deleteQueue(true);
        } catch (Exception e) {
            LOG.debug("The queue {} went with its session", queue.getName(), e);
        }
    }

    @Override
    public void run() {
        try {
            MQTTStateManager sessions = MQTTStateManager.getInstance(server);
            for (MQTTSessionState session : sessions.getSessionStates().values()) {
                long away = System.currentTimeMillis() - Math.max(startedAt, session.getDisconnectedTime());
                if (!sessions.isClientConnected(session.getClientId()) && away > absence.toMillis()) {
                    end(session.getClientId(), sessions);
                }
            }
        } catch (Exception e) {
            LOG.warn("An MQTT session could not be ended", e);
        }
    }

    private void end(String clientId, MQTTStateManager sessions) throws Exception {
        queuesStartingWith(clientId + ".", server).forEach(SessionExpiry::delete);
        sessions.removeDurableSubscriptionState(clientId);
        sessions.clearPacketIdCorrelation(clientId);
        sessions.removeSessionState(clientId);
        // A client that came back just now would otherwise count on subscriptions that are gone.
        MQTTConnection back = sessions.getConnectedClient(clientId);
        Gate gate = back == null ? null : Gate.of(back);
        if (gate != null) {
            gate.hangUp();
        }
    }
}
