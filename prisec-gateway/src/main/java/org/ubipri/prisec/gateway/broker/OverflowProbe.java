package org.ubipri.prisec.gateway.broker;

import org.ubipri.prisec.mqtt.spi.connection.BrokerProbe;
import org.ubipri.prisec.mqtt.spi.connection.BurstDetector;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;

/**
 * What a broker has dropped from a full queue shows only in the packet id of the next message, which may be long in
 * coming. So when a burst has ended, this sends an empty message to its own connection. Thread-safe.
 */
final class OverflowProbe {
    private final String topic;
    private final ReconnectingConnection line;
    private final BurstDetector bursts = new BurstDetector(this::send);

    OverflowProbe(String session, ReconnectingConnection line) {
        this.topic = BrokerProbe.OWN_TOPICS + session;
        this.line = line;
    }

    void arrived() {
        bursts.onDelivery();
    }

    private void send() {
        Connection connection = line.current();
        if (connection != null) {
            connection.subscribe(topic, agreed -> {
                if (agreed) {
                    connection.publish(topic, new byte[0], false, taken -> {});
                }
            });
        }
    }
}
