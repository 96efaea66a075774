package org.ubipri.prisec.mqtt.spi.connection;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.connection.Connection.Interest;

/** What differs between the versions of MQTT. Each needs its own Paho library, and only once it is used. */
interface Dialect {
    /** A packet on its way to the broker. */
    record Encoded(byte[] head, byte[] payload) {}

    /** The broker answered the login with a refusal. */
    final class Declined extends IOException {
        enum Why {
            LOGIN,
            VERSION,
            OTHER
        }

        final Why why;

        private final transient Refusal refusal;

        Declined(int code, Properties properties) {
            this(Refusal.of(code, properties), ReasonCode.of(code));
        }

        Declined(ReasonCode code) {
            this(Refusal.announced(code), code);
        }

        private Declined(Refusal refusal, ReasonCode code) {
            super(refusal.words());
            this.refusal = refusal;
            if (code == ReasonCode.UNSUPPORTED_PROTOCOL_VERSION) {
                this.why = Why.VERSION;
            } else {
                this.why = code.reason == Reason.LOGIN_REFUSED || code.reason == Reason.DENIED ? Why.LOGIN : Why.OTHER;
            }
        }

        /** For a refusal that is not of the login. */
        PrisecException explain(BrokerAddress address) {
            String cause = why == Why.VERSION
                    ? "it does not speak " + address.version() + "; choose the other version"
                    : "the broker turned the connection down: " + refusal.words();
            return new PrisecException(
                    refusal.isPermanent() ? Reason.BROKER_REFUSED : Reason.UNREACHABLE,
                    "cannot connect to " + address + ": " + cause,
                    this);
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

    BrokerCapabilities terms(Endpoint endpoint, byte[] connack) throws IOException;

    /** The id 0 stands for QoS 0. */
    Encoded publish(int id, String topic, byte[] payload, boolean retained);

    Encoded subscribe(int id, String filter, Interest interest);

    Encoded unsubscribe(int id, String filter);
}
