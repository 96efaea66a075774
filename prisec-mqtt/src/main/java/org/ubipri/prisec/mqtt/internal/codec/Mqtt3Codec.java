package org.ubipri.prisec.mqtt.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.MqttMessage;
import org.eclipse.paho.client.mqttv3.internal.wire.MqttConnack;
import org.eclipse.paho.client.mqttv3.internal.wire.MqttConnect;
import org.eclipse.paho.client.mqttv3.internal.wire.MqttPublish;
import org.eclipse.paho.client.mqttv3.internal.wire.MqttSubscribe;
import org.eclipse.paho.client.mqttv3.internal.wire.MqttUnsubscribe;
import org.eclipse.paho.client.mqttv3.internal.wire.MqttWireMessage;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.mqtt.spi.options.BrokerCapabilities;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;
import org.ubipri.prisec.mqtt.spi.options.Login;
import org.ubipri.prisec.mqtt.spi.options.SubscribeMode;
import org.ubipri.prisec.mqtt.spi.options.Will;

/** MQTT 3.1.1 in Paho's packets. Topics are encoded here, since Paho refuses some; see {@link Will#pahoAccepts}. */
final class Mqtt3Codec implements PacketCodec {
    private Mqtt3Codec() {}

    static PacketCodec create() {
        return new Mqtt3Codec();
    }

    @Override
    public Encoded connect(BrokerSession session, @Nullable Login login, int keepAliveSeconds, @Nullable Will will) {

        return encode(
                0,
                new MqttConnect(
                        session.clientId(),
                        MqttConnectOptions.MQTT_VERSION_3_1_1,
                        !session.persistent(),
                        keepAliveSeconds,
                        login == null ? null : login.user(),
                        login == null ? null : login.password().toCharArray(),
                        will == null ? null : message(will.payload(), 1, true),
                        will == null ? null : will.topic()));
    }

    @Override
    public BrokerCapabilities readConnack(byte[] connack, int keepAliveSeconds) throws IOException {
        MqttConnack answer = new MqttConnack((byte) 0, connack);
        int code = answer.getReturnCode();
        return switch (code) {
            case 0 -> PacketProperties.NONE.toCapabilities(answer.getSessionPresent(), keepAliveSeconds, false);
            case 1 -> throw new ConnectRefusedException(ReasonCode.UNSUPPORTED_PROTOCOL_VERSION);
            case 2 -> throw new ConnectRefusedException(ReasonCode.CLIENT_ID_NOT_VALID);
            case 3 -> throw new ConnectRefusedException(ReasonCode.SERVER_UNAVAILABLE);
            case 4 -> throw new ConnectRefusedException(ReasonCode.BAD_USER_NAME_OR_PASSWORD);
            case 5 -> throw new ConnectRefusedException(ReasonCode.NOT_AUTHORIZED);
            // A broker that knows only MQTT 5 answers in its codes.
            default -> throw new ConnectRefusedException(code, PacketProperties.NONE);
        };
    }

    @Override
    public Encoded publish(int id, String topic, byte[] payload, boolean retained) {
        return encode(id, new MqttPublish(topic, message(payload, id == 0 ? 0 : 1, retained)) {
            @Override
            protected byte[] getVariableHeader() {
                return (id == 0 ? string(topic, 0) : string(topic, Short.BYTES).putShort((short) id)).array();
            }
        });
    }

    @Override
    public Encoded subscribe(int id, String filter, SubscribeMode mode) {
        return encode(id, new MqttSubscribe(new String[] {filter}, new int[] {mode.qos()}) {
            @Override
            public byte[] getPayload() {
                return string(filter, 1).put((byte) mode.qos()).array();
            }
        });
    }

    @Override
    public Encoded unsubscribe(int id, String filter) {
        return encode(id, new MqttUnsubscribe(new String[] {filter}) {
            @Override
            public byte[] getPayload() {
                return string(filter, 0).array();
            }
        });
    }

    private static MqttMessage message(byte[] payload, int qos, boolean retained) {
        MqttMessage message = new MqttMessage(payload);
        message.setQos(qos);
        message.setRetained(retained);
        return message;
    }

    private static Encoded encode(int id, MqttWireMessage packet) {
        packet.setMessageId(id);
        try {
            return new Encoded(packet.getHeader(), packet.getPayload());
        } catch (MqttException e) {
            throw new IllegalStateException("Paho failed to write to memory", e);
        }
    }

    /** An MQTT string, with room for what follows it. */
    private static ByteBuffer string(String text, int room) {
        byte[] bytes = text.getBytes(UTF_8);
        return ByteBuffer.allocate(Short.BYTES + bytes.length + room)
                .putShort((short) bytes.length)
                .put(bytes);
    }
}
