package org.ubipri.prisec.gateway.broker.embedded;

import java.util.List;
import org.apache.activemq.artemis.core.postoffice.QueueBinding;
import org.apache.activemq.artemis.core.server.Queue;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisNames;

/** Looks into the Artemis of an embedded broker, for what no MQTT client can see. */
public final class ArtemisInternals {
    private ArtemisInternals() {}

    /** The queue of each of the device's subscriptions. */
    public static List<Queue> queuesOf(EmbeddedBroker broker, String device) {
        return broker.artemis()
                .server
                .getPostOffice()
                .getAllBindings()
                .map(binding -> ((QueueBinding) binding).getQueue())
                .filter(queue ->
                        ArtemisNames.isFilter(queue.getAddress()) && device.equals(String.valueOf(queue.getUser())))
                .toList();
    }

    /** Stops Artemis as a failed write does, and runs {@code outage} before the broker can start another. */
    public static void whileStopped(EmbeddedBroker broker, Runnable outage) throws Exception {
        synchronized (broker) {
            broker.artemis().server.stop();
            outage.run();
        }
    }

    static List<String> addressesOf(EmbeddedBroker broker) {
        return broker.artemis().server.getPostOffice().getAddresses().stream()
                .map(Object::toString)
                .toList();
    }
}
