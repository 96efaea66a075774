package org.ubipri.prisec.mqtt.spi.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;

/**
 * What a broker does with messages that the link's server sends to itself, which shows what MQTT 3.1.1 cannot announce.
 *
 * @param echoes whether this login can publish and subscribe under {@link #OWN_TOPICS}; without that nothing is known
 * @param rewritesDots see {@link RabbitMqTopics}
 * @param sharing whether shared subscriptions work. A broker that lacks them may take their filter for a plain one
 */
public record BrokerProbe(boolean echoes, boolean rewritesDots, Answer sharing) {
    public enum Answer {
        YES,
        NO,
        UNKNOWN
    }

    /** No device's id starts with an underscore. */
    public static final String OWN_TOPICS = "prisec/_gateway/";

    /** What goes before a filter that all gateways share. */
    public static final String GROUP = "$share/prisec/";

    /** From the broker's taking a message. On MQTT 3.1.1, one that an ACL drops is taken too. */
    private static final long ECHO_MILLIS = 2000;

    /**
     * Blocks. It uses the main connection's client id, so it comes before that.
     *
     * @param prefix goes before every topic
     * @param trySharing false for a server that shares its work with no other
     * @throws PrisecException if it cannot connect
     */
    public static BrokerProbe of(Endpoint endpoint, String prefix, boolean trySharing) {
        BlockingQueue<String> arrivals = new LinkedBlockingQueue<>();
        Connection connection = Connection.openMain(endpoint, arrival -> {
            arrival.acknowledge().run();
            arrivals.add(arrival.topic());
        });
        try {
            String own = prefix + OWN_TOPICS + BrokerSession.randomHex();
            String echo = subscribes(connection, own + ".a") ? echoOf(own + ".a", connection, arrivals) : null;
            Answer sharing = connection.capabilities().sharedSubscriptions() ? Answer.UNKNOWN : Answer.NO;
            if (trySharing && echo != null && sharing == Answer.UNKNOWN && subscribes(connection, GROUP + own)) {
                sharing = echoOf(own, connection, arrivals) == null ? Answer.NO : Answer.YES;
            }
            return new BrokerProbe(echo != null, echo != null && !echo.endsWith(".a"), sharing);
        } finally {
            connection.close();
        }
    }

    private static boolean subscribes(Connection connection, String filter) {
        try {
            connection.subscribeAndWait(filter);
            return true;
        } catch (PrisecException e) {
            return false;
        }
    }

    /** The topic under which a message comes back, or null if it does not. */
    private static @Nullable String echoOf(String topic, Connection connection, BlockingQueue<String> arrivals) {
        AwaitedCompletion taken = new AwaitedCompletion();
        arrivals.clear();
        connection.publish(topic, new byte[0], false, taken);
        try {
            return taken.await(ECHO_MILLIS) ? arrivals.poll(ECHO_MILLIS, MILLISECONDS) : null;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return null;
        }
    }
}
