package org.ubipri.prisec.gateway.broker.artemis;

import io.netty.handler.codec.mqtt.MqttProperties;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.protocol.mqtt.MQTTUtil;

/**
 * The topic, retain flag and packet id of a PUBLISH or a will, which Artemis is not shown. They travel from the
 * {@code ClientConnection} to the {@code Router} as the packet's last user property.
 *
 * @param packetId 0 for a will, and -1 at QoS 0
 */
public record Publication(String topic, boolean retained, int packetId) {
    private static final String NAME = "prisec";

    public MqttProperties.UserProperty asProperty() {
        return new MqttProperties.UserProperty(NAME, packetId + " " + retained + " " + topic);
    }

    public static Publication takeFrom(Message message) {
        int others = (int) message.removeProperty(MQTTUtil.MQTT_USER_PROPERTY_EXISTS_KEY) - 1;
        if (others > 0) {
            message.putIntProperty(MQTTUtil.MQTT_USER_PROPERTY_EXISTS_KEY, others);
        }
        String[] fields = message.removeProperty(MQTTUtil.MQTT_USER_PROPERTY_KEY_PREFIX + others + "." + NAME)
                .toString()
                .split(" ", 3);
        return new Publication(fields[2], Boolean.parseBoolean(fields[1]), Integer.parseInt(fields[0]));
    }

    public boolean isWill() {
        return packetId == 0;
    }
}
