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
import org.ubipri.prisec.mqtt.internal.BrokerSession;

/**
 * Ends the sessions that nobody has come back to, which would collect messages for ever. Artemis's own expiry cannot be
 * over 24 days, and leaves the queues of a session that has not connected since the start.
 */
final class SessionExpiry implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(SessionExpiry.class);

    private final ActiveMQServer server;
    private final Duration absence;
    private final Duration runAbsence;
    private final long startedAt = System.currentTimeMillis();

    SessionExpiry(ActiveMQServer server, Duration absence) {
        this.server = server;
        this.absence = absence;
        this.runAbsence = absence.compareTo(BrokerSession.RUN_EXPIRY) < 0 ? absence : BrokerSession.RUN_EXPIRY;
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
                if (!sessions.isClientConnected(session.getClientId())
                        && away > patienceWith(session).toMillis()) {
                    end(session.getClientId(), sessions);
                }
            }
        } catch (Exception e) {
            LOG.warn("An MQTT session could not be ended", e);
        }
    }

    /** A session for one run of a program is of no use once that has ended, which it shows by unsubscribing. */
    private Duration patienceWith(MQTTSessionState session) {
        if (!ArtemisNames.clientIdStartsWith(session.getClientId(), BrokerSession.RUN_PREFIX)) {
            return absence;
        }
        return session.getSubscriptionItems().isEmpty() ? Duration.ZERO : runAbsence;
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
