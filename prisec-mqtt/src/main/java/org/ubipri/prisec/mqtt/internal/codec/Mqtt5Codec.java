package org.ubipri.prisec.mqtt.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.eclipse.paho.mqttv5.common.MqttException;
import org.eclipse.paho.mqttv5.common.MqttMessage;
import org.eclipse.paho.mqttv5.common.MqttSubscription;
import org.eclipse.paho.mqttv5.common.packet.MqttConnect;
import org.eclipse.paho.mqttv5.common.packet.MqttProperties;
import org.eclipse.paho.mqttv5.common.packet.MqttPublish;
import org.eclipse.paho.mqttv5.common.packet.MqttSubscribe;
import org.eclipse.paho.mqttv5.common.packet.MqttUnsubscribe;
import org.eclipse.paho.mqttv5.common.packet.MqttWireMessage;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.mqtt.spi.options.BrokerCapabilities;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;
import org.ubipri.prisec.mqtt.spi.options.Login;
import org.ubipri.prisec.mqtt.spi.options.SubscribeMode;
import org.ubipri.prisec.mqtt.spi.options.Will;

/** MQTT 5 in Paho's packets, with no topic aliases either way. */
final class Mqtt5Codec implements PacketCodec {
    private static final long NEVER_EXPIRES = 0xFFFF_FFFFL;
    private static final int DELIVERIES_IN_FLIGHT = 256;
    private static final int SEND_NO_RETAINED = 2;

    /** How a broker that knows only 3.1.1 answers. */
    private static final int OLD_WRONG_VERSION = 1;

    private Mqtt5Codec() {}

    static PacketCodec create() {
        return new Mqtt5Codec();
    }

    @Override
    public Encoded connect(BrokerSession session, @Nullable Login login, int keepAliveSeconds, @Nullable Will will) {
        MqttProperties properties = new MqttProperties();
        properties.setReceiveMaximum(DELIVERIES_IN_FLIGHT);
        if (session.persistent()) {
            Duration expiry = session.expiry();
            properties.setSessionExpiryInterval(expiry == null ? NEVER_EXPIRES : expiry.toMillis() / 1000);
        }
        MqttConnect connect = new MqttConnect(
                session.clientId(), 5, !session.persistent(), keepAliveSeconds, properties, new MqttProperties());

        if (login != null) {
            connect.setUserName(login.user());
            connect.setPassword(login.password().getBytes(UTF_8));
        }
        if (will != null) {
            connect.setWillDestination(will.topic());
            connect.setWillMessage(new MqttMessage(will.payload(), 1, true, null));
        }
        return encode(0, connect);
    }

    @Override
    public BrokerCapabilities readConnack(byte[] connack, int keepAliveSeconds) throws IOException {
        int code = connack[1] & 0xff;
        if (code == OLD_WRONG_VERSION) {
            throw new ConnectRefusedException(ReasonCode.UNSUPPORTED_PROTOCOL_VERSION);
        }
        PacketProperties properties = propertiesOf(connack);
        if (code != 0) {
            throw new ConnectRefusedException(code, properties);
        }
        BrokerCapabilities announced = properties.toCapabilities((connack[0] & 1) != 0, keepAliveSeconds, true);
        if (announced.receiveMaximum() == 0 || announced.largestPacket() == 0) {
            throw new ProtocolException("its answer to the login lets nothing be sent");
        }
        return announced;
    }

    /** Not by Paho, which allocates whatever length it is told. */
    private static PacketProperties propertiesOf(byte[] connack) throws ProtocolException {
        Packet answer = new Packet(Packet.CONNACK << 4, ByteBuffer.wrap(connack, 2, connack.length - 2), false);
        try {
            return answer.lastProperties();
        } catch (BufferUnderflowException e) {
            throw new ProtocolException("its answer to the login is malformed");
        }
    }

    @Override
    public Encoded publish(int id, String topic, byte[] payload, boolean retained) {
        MqttMessage message = new MqttMessage(payload, id == 0 ? 0 : 1, retained, null);
        return encode(id, new MqttPublish(topic, message, new MqttProperties()));
    }

    @Override
    public Encoded subscribe(int id, String filter, SubscribeMode mode) {
        MqttSubscription subscription = new MqttSubscription(filter, mode.qos());
        MqttProperties properties = new MqttProperties();
        if (mode == SubscribeMode.AS_PUBLISHED || mode == SubscribeMode.LIVE_FROM_NOW) {
            subscription.setNoLocal(true);
            subscription.setRetainAsPublished(true);
        }
        if (mode == SubscribeMode.LIVE_FROM_NOW) {
            subscription.setRetainHandling(SEND_NO_RETAINED);
            properties.setSubscriptionIdentifier(1);
        }
        return encode(id, new MqttSubscribe(new MqttSubscription[] {subscription}, properties));
    }

    @Override
    public Encoded unsubscribe(int id, String filter) {
        return encode(id, new MqttUnsubscribe(new String[] {filter}, new MqttProperties()));
    }

    private static Encoded encode(int id, MqttWireMessage packet) {
        packet.setMessageId(id);
        try {
            return new Encoded(packet.getHeader(), packet.getPayload());
        } catch (MqttException e) {
            throw new IllegalStateException("Paho failed to write to memory", e);
        }
    }
}
