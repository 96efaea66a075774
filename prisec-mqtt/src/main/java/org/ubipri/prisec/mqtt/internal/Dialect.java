package org.ubipri.prisec.mqtt.internal;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.mqtt.internal.Connection.Interest;

/** What differs between the versions of MQTT. Each needs its own Paho library, and only once it is used. */
interface Dialect {
    /** A packet on its way to the broker. */
    record Encoded(byte[] head, byte[] payload) {}

    /**
     * What a broker that has taken the login allows.
     *
     * @param quota how many publications may await its answer
     * @param keepsFlags whether it serves {@link Interest#AS_PUBLISHED}
     */
    record Terms(boolean resumed, int keepAliveSeconds, int quota, long largestPacket, boolean keepsFlags) {}

    /** The broker answered the login with a refusal. */
    final class Declined extends IOException {
        enum Why {
            LOGIN,
            VERSION,
            OTHER
        }

        final Why why;

        Declined(Why why, int code) {
            super("code " + code);
            this.why = why;
        }
    }

    static Dialect of(BrokerAddress address) {
        try {
            return address.mqtt5() ? Dialect5.create() : Dialect3.create();
        } catch (NoClassDefFoundError e) {
            throw new IllegalStateException(
                    address.version() + " needs Paho's library for it; add the dependency org.eclipse.paho:"
                            + (address.mqtt5() ? "org.eclipse.paho.mqttv5.client" : "org.eclipse.paho.client.mqttv3"),
                    e);
        }
    }

    Encoded connect(Endpoint endpoint, BrokerSession session, @Nullable Will will);

    Terms terms(Endpoint endpoint, byte[] connack) throws IOException;

    /** The id 0 stands for QoS 0. */
    Encoded publish(int id, String topic, byte[] payload, boolean retained);

    Encoded subscribe(int id, String filter, Interest interest);

    Encoded unsubscribe(int id, String filter);
}
