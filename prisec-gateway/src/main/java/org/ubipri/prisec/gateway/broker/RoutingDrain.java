package org.ubipri.prisec.gateway.broker;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQIllegalStateException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.postoffice.RoutingStatus;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTUtil;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.RoutingContext;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerMessagePlugin;

/**
 * Ends the routing of publications before Artemis stops. It goes on with packets that it had read after it has stopped
 * paging, and puts them into its journal. At the next start they would overtake all that was paged out.
 */
final class RoutingDrain implements ActiveMQServerMessagePlugin {
    private final AtomicInteger routing = new AtomicInteger();
    private volatile boolean closed;

    static RoutingDrain of(ActiveMQServer server) {
        return server.getBrokerMessagePlugins().stream()
                .filter(RoutingDrain.class::isInstance)
                .map(RoutingDrain.class::cast)
                .findFirst()
                .orElseThrow();
    }

    /** Their connections have ended, so the writers send the refused ones again. */
    void close(Duration patience) throws InterruptedException {
        closed = true;
        long deadline = System.nanoTime() + patience.toNanos();
        while (routing.get() > 0 && deadline - System.nanoTime() > 0) {
            Thread.sleep(1);
        }
    }

    @Override
    public void beforeMessageRoute(Message message, RoutingContext context, boolean direct, boolean noDuplicates)
            throws ActiveMQException {
        routing.incrementAndGet();
        if (closed && message.containsProperty(MQTTUtil.MQTT_QOS_LEVEL_KEY)) {
            routing.decrementAndGet();
            throw new ActiveMQIllegalStateException("the broker is stopping");
        }
    }

    @Override
    public void afterMessageRoute(
            Message message, RoutingContext context, boolean direct, boolean noDuplicates, RoutingStatus result) {
        routing.decrementAndGet();
    }

    @Override
    public void onMessageRouteException(
            Message message, RoutingContext context, boolean direct, boolean noDuplicates, Exception cause) {
        routing.decrementAndGet();
    }
}
