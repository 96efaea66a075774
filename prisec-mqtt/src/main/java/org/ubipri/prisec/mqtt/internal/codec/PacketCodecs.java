package org.ubipri.prisec.mqtt.internal.codec;

import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;

/** Chooses the codec for a version of MQTT. Each needs its own Paho library, and only once it is used. */
public final class PacketCodecs {
    private PacketCodecs() {}

    public static PacketCodec of(BrokerAddress address) {
        try {
            return address.mqtt5() ? Mqtt5Codec.create() : Mqtt3Codec.create();
        } catch (NoClassDefFoundError e) {
            throw new IllegalStateException(
                    address.version() + " needs Paho's library for it; add the dependency org.eclipse.paho:"
                            + (address.mqtt5() ? "org.eclipse.paho.mqttv5.client" : "org.eclipse.paho.client.mqttv3"),
                    e);
        }
    }
}
