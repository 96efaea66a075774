package org.ubipri.prisec.gateway.broker.client;

import org.ubipri.prisec.mqtt.spi.connection.BrokerProbe;
import org.ubipri.prisec.mqtt.spi.connection.BurstDetector;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;

/**
 * Makes a broker show that it has dropped messages from a full queue. That shows only in the packet id of the next
 * message, which may be long in coming. So when a burst has ended, this sends an empty message to its own connection.
 * Thread-safe.
 */
final class OverflowProbe {
    private final String topic;
    private final ReconnectingConnection mqtt;
    private final BurstDetector bursts = new BurstDetector(this::send);

    OverflowProbe(String session, ReconnectingConnection mqtt) {
        this.topic = BrokerProbe.OWN_TOPICS + session;
        this.mqtt = mqtt;
    }

    void arrived() {
        bursts.onDelivery();
    }

    private void send() {
        Connection connection = mqtt.current();
        if (connection != null) {
            connection.subscribe(topic, agreed -> {
                if (agreed) {
                    connection.publish(topic, new byte[0], false, taken -> {});
                }
            });
        }
    }
}
