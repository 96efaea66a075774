package org.ubipri.prisec.mqtt.internal.codec;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.mqtt.spi.options.BrokerCapabilities;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;
import org.ubipri.prisec.mqtt.spi.options.Login;
import org.ubipri.prisec.mqtt.spi.options.SubscribeMode;
import org.ubipri.prisec.mqtt.spi.options.Will;

/** Writes the packets that differ between the versions of MQTT, and reads the CONNACK. */
public interface PacketCodec {
    /** A packet on its way to the broker. */
    record Encoded(byte[] head, byte[] payload) {}

    Encoded connect(BrokerSession session, @Nullable Login login, int keepAliveSeconds, @Nullable Will will);

    /** Throws {@link ConnectRefusedException} if the CONNACK is a refusal. */
    BrokerCapabilities readConnack(byte[] body, int keepAliveSeconds) throws IOException;

    /** The id 0 stands for QoS 0. */
    Encoded publish(int id, String topic, byte[] payload, boolean retained);

    Encoded subscribe(int id, String filter, SubscribeMode mode);

    Encoded unsubscribe(int id, String filter);
}
