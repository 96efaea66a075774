package org.ubipri.prisec.gateway.broker;

import org.ubipri.prisec.mqtt.internal.BrokerTrial;
import org.ubipri.prisec.mqtt.internal.BurstWatch;
import org.ubipri.prisec.mqtt.internal.Connection;
import org.ubipri.prisec.mqtt.internal.Line;

/**
 * What a broker has dropped from a full queue shows only in the packet id of the next message, which may be long in
 * coming. So when a burst has ended, this sends an empty message to its own connection. Thread-safe.
 */
final class OverflowProbe {
    private final String topic;
    private final Line line;
    private final BurstWatch bursts = new BurstWatch(this::send);

    OverflowProbe(String session, Line line) {
        this.topic = BrokerTrial.OWN_TOPICS + session;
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
