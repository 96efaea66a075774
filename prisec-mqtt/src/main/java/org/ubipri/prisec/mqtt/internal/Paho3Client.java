package org.ubipri.prisec.mqtt.internal;

import java.util.function.Consumer;
import org.eclipse.paho.client.mqttv3.IMqttActionListener;
import org.eclipse.paho.client.mqttv3.IMqttAsyncClient;
import org.eclipse.paho.client.mqttv3.IMqttToken;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.internal.wire.MqttSuback;
import org.ubipri.prisec.mqtt.internal.codec.Packet;
import org.ubipri.prisec.mqtt.spi.options.Will;
import org.ubipri.prisec.spi.transport.Transport.Outcome;

/** The application's Paho client for MQTT 3.1.1. */
public record Paho3Client(IMqttAsyncClient paho) implements PahoClient {
    @Override
    public boolean isConnected() {
        return paho.isConnected();
    }

    @Override
    public boolean carries(String topic) {
        return Will.pahoAccepts(topic);
    }

    @Override
    public void publish(String topic, byte[] payload, boolean retained, Consumer<Outcome> done) {
        attempt(done, action -> paho.publish(topic, payload, 1, retained, null, action));
    }

    @Override
    public void subscribe(String filter, Listener listener, Consumer<Outcome> done) {
        attempt(
                done,
                action -> paho.subscribe(
                        filter,
                        1,
                        null,
                        action,
                        (topic, message) -> listener.arrived(topic, message.getPayload(), message)));
    }

    @Override
    public void unsubscribe(String filter, Consumer<Outcome> done) {
        attempt(done, action -> paho.unsubscribe(filter, null, action));
    }

    private interface Call {
        void make(IMqttActionListener action) throws MqttException;
    }

    private static void attempt(Consumer<Outcome> done, Call call) {
        try {
            call.make(new IMqttActionListener() {
                @Override
                public void onSuccess(IMqttToken token) {
                    boolean refused = token.getResponse() instanceof MqttSuback answer
                            && answer.getGrantedQos()[0] >= Packet.FIRST_REFUSAL;
                    done.accept(refused ? Outcome.FORBIDDEN : Outcome.DELIVERED);
                }

                @Override
                public void onFailure(IMqttToken token, Throwable cause) {
                    done.accept(Outcome.LOST);
                }
            });
        } catch (MqttException | RuntimeException e) {
            done.accept(Outcome.NOT_SENT);
        }
    }
}
