package org.ubipri.prisec.mqtt.internal;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.eclipse.paho.mqttv5.client.IMqttAsyncClient;
import org.eclipse.paho.mqttv5.client.IMqttMessageListener;
import org.eclipse.paho.mqttv5.client.IMqttToken;
import org.eclipse.paho.mqttv5.client.MqttActionListener;
import org.eclipse.paho.mqttv5.common.MqttException;
import org.eclipse.paho.mqttv5.common.MqttSubscription;
import org.eclipse.paho.mqttv5.common.packet.MqttProperties;
import org.ubipri.prisec.mqtt.internal.codec.Packet;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.transport.Transport.Outcome;

/** The application's Paho client for MQTT 5. */
public record Paho5Client(IMqttAsyncClient paho) implements PahoClient {
    @Override
    public boolean isConnected() {
        return paho.isConnected();
    }

    @Override
    public boolean carries(String topic) {
        return true;
    }

    @Override
    public void publish(String topic, byte[] payload, boolean retained, Consumer<Outcome> done) {
        attempt(done, action -> paho.publish(topic, payload, 1, retained, null, action));
    }

    /** Of Paho's calls that take a listener, only the one with arrays works without a subscription id. */
    @Override
    public void subscribe(String filter, Listener listener, Consumer<Outcome> done) {
        MqttSubscription[] subscriptions = {new MqttSubscription(filter, 1)};
        IMqttMessageListener[] listeners = {(topic, message) -> listener.arrived(topic, message.getPayload(), message)};
        onCallbackThread(done, action -> paho.subscribe(subscriptions, null, action, listeners, new MqttProperties()));
    }

    @Override
    public void unsubscribe(String filter, Consumer<Outcome> done) {
        onCallbackThread(done, action -> paho.unsubscribe(filter, null, action));
    }

    /**
     * Paho walks its listeners with no lock, and drops the connection if another thread changes them meanwhile. The
     * answer to a request that changes nothing is the way onto its own thread.
     */
    private void onCallbackThread(Consumer<Outcome> done, Call call) {
        AtomicBoolean first = new AtomicBoolean(true);
        Consumer<Outcome> there = outcome -> {
            if (outcome == Outcome.LOST || outcome == Outcome.NOT_SENT) {
                done.accept(outcome);
            } else if (first.getAndSet(false)) {
                attempt(done, call);
            }
        };
        attempt(there, action -> paho.unsubscribe(LinkTopics.UNUSED, null, action));
    }

    private interface Call {
        void make(MqttActionListener action) throws MqttException;
    }

    private static void attempt(Consumer<Outcome> done, Call call) {
        try {
            call.make(new MqttActionListener() {
                /** Paho calls a refusal a success too. */
                @Override
                public void onSuccess(IMqttToken token) {
                    int[] codes = token.getReasonCodes();
                    boolean refused = codes != null && codes.length > 0 && codes[0] >= Packet.FIRST_REFUSAL;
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
