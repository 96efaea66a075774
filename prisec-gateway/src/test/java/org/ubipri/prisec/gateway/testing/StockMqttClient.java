package org.ubipri.prisec.gateway.testing;

import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;

import org.eclipse.paho.client.mqttv3.IMqttDeliveryToken;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.mqttv5.client.IMqttToken;
import org.eclipse.paho.mqttv5.client.MqttAsyncClient;
import org.eclipse.paho.mqttv5.client.MqttCallback;
import org.eclipse.paho.mqttv5.client.MqttConnectionOptions;
import org.eclipse.paho.mqttv5.client.MqttDisconnectResponse;
import org.eclipse.paho.mqttv5.client.persist.MemoryPersistence;
import org.eclipse.paho.mqttv5.common.MqttException;
import org.eclipse.paho.mqttv5.common.MqttMessage;
import org.eclipse.paho.mqttv5.common.packet.MqttProperties;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecPaho3;
import org.ubipri.prisec.mqtt.PrisecPaho5;

/** An MQTT client as anyone would use it, which knows nothing of PRISEC. */
public abstract class StockMqttClient implements AutoCloseable {
    private static final long TIMEOUT_MILLIS = 60_000;

    public final Mailbox received = new Mailbox();

    /** The will's payload is {@code gone}. */
    public record Visit(String user, String password, String clientId, boolean persistent, String willTopic) {
        public static Visit of(String device) {
            return new Visit(device, ScriptedService.passwordOf(device), "", false, null);
        }

        public Visit inSession(String id) {
            return new Visit(user, password, id, true, willTopic);
        }

        public Visit withWill(String topic) {
            return new Visit(user, password, clientId, persistent, topic);
        }

        public Visit as(String otherUser, String otherPassword) {
            return new Visit(otherUser, otherPassword, clientId, persistent, willTopic);
        }
    }

    public enum Version {
        V3_1_1,
        V5;

        public StockMqttClient connect(int port, Visit visit) throws Exception {
            return connect("tcp://127.0.0.1:" + port, visit);
        }

        public StockMqttClient connect(String url, Visit visit) throws Exception {
            return this == V5 ? new Five(url, visit) : new Three(url, visit);
        }
    }

    /** False if the broker refuses it. */
    public abstract boolean subscribe(String filter, int qos) throws Exception;

    /** False if the broker says that it refused, which only MQTT 5 can. */
    public abstract boolean publish(String topic, byte[] payload, int qos, boolean retained) throws Exception;

    public abstract boolean isConnected();

    public abstract PrisecClient attach(Credentials credentials, MqttOptions options);

    public abstract boolean reconnect() throws Exception;

    public abstract void leave(boolean goodbye) throws Exception;

    public boolean publish(String topic, String payload) throws Exception {
        return publish(topic, bytes(payload), 1, false);
    }

    @Override
    public void close() throws Exception {
        if (isConnected()) {
            leave(true);
        }
    }

    private static final class Three extends StockMqttClient implements org.eclipse.paho.client.mqttv3.MqttCallback {
        private final org.eclipse.paho.client.mqttv3.MqttAsyncClient paho;
        private final MqttConnectOptions options = new MqttConnectOptions();

        Three(String url, Visit visit) throws Exception {
            paho = new org.eclipse.paho.client.mqttv3.MqttAsyncClient(
                    url, visit.clientId(), new org.eclipse.paho.client.mqttv3.persist.MemoryPersistence());
            options.setMqttVersion(MqttConnectOptions.MQTT_VERSION_3_1_1);
            options.setMaxInflight(visit.clientId().equals("app") ? MqttConnectOptions.MAX_INFLIGHT_DEFAULT : 1000);
            options.setCleanSession(!visit.persistent());
            if (visit.user() != null) {
                options.setUserName(visit.user());
                options.setPassword(visit.password().toCharArray());
            }
            if (visit.willTopic() != null) {
                options.setWill(visit.willTopic(), bytes("gone"), 1, true);
            }
            paho.setCallback(this);
            paho.connect(options).waitForCompletion(TIMEOUT_MILLIS);
        }

        @Override
        public boolean subscribe(String filter, int qos) throws Exception {
            var token = paho.subscribe(filter, qos);
            token.waitForCompletion(TIMEOUT_MILLIS);
            return token.getGrantedQos()[0] < 0x80;
        }

        @Override
        public boolean publish(String topic, byte[] payload, int qos, boolean retained) throws Exception {
            paho.publish(topic, payload, qos, retained).waitForCompletion(TIMEOUT_MILLIS);
            return true;
        }

        @Override
        public boolean isConnected() {
            return paho.isConnected();
        }

        @Override
        public PrisecClient attach(Credentials credentials, MqttOptions chosen) {
            return PrisecPaho3.attach(paho, credentials, chosen);
        }

        @Override
        public boolean reconnect() throws Exception {
            paho.connect(options).waitForCompletion(TIMEOUT_MILLIS);
            return true;
        }

        @Override
        public void leave(boolean goodbye) throws Exception {
            if (goodbye) {
                paho.disconnect().waitForCompletion(TIMEOUT_MILLIS);
            } else {
                paho.disconnectForcibly(0, 1, false);
            }
        }

        @Override
        public void messageArrived(String topic, org.eclipse.paho.client.mqttv3.MqttMessage message) {
            received.receive(topic, message.getPayload(), message.isRetained());
        }

        @Override
        public void connectionLost(Throwable cause) {}

        @Override
        public void deliveryComplete(IMqttDeliveryToken token) {}
    }

    private static final class Five extends StockMqttClient implements MqttCallback {
        private static final long SIXTY_DAYS = 60L * 24 * 3600;

        private final MqttAsyncClient paho;
        private final MqttConnectionOptions options = new MqttConnectionOptions();

        Five(String url, Visit visit) throws Exception {
            paho = new MqttAsyncClient(url, visit.clientId(), new MemoryPersistence());
            options.setCleanStart(!visit.persistent());
            options.setSessionExpiryInterval(visit.persistent() ? SIXTY_DAYS : 0);
            options.setTopicAliasMaximum(10);
            if (visit.user() != null) {
                options.setUserName(visit.user());
                options.setPassword(bytes(visit.password()));
            }
            if (visit.willTopic() != null) {
                options.setWill(visit.willTopic(), new MqttMessage(bytes("gone"), 1, true, new MqttProperties()));
            }
            paho.setCallback(this);
            paho.connect(options).waitForCompletion(TIMEOUT_MILLIS);
        }

        @Override
        public boolean subscribe(String filter, int qos) throws Exception {
            IMqttToken token = paho.subscribe(filter, qos);
            token.waitForCompletion(TIMEOUT_MILLIS);
            return token.getReasonCodes()[0] < 0x80;
        }

        @Override
        public boolean publish(String topic, byte[] payload, int qos, boolean retained) throws Exception {
            IMqttToken token = paho.publish(topic, payload, qos, retained);
            token.waitForCompletion(TIMEOUT_MILLIS);
            return qos == 0 || token.getReasonCodes()[0] < 0x80;
        }

        @Override
        public boolean isConnected() {
            return paho.isConnected();
        }

        @Override
        public PrisecClient attach(Credentials credentials, MqttOptions chosen) {
            return PrisecPaho5.attach(paho, credentials, chosen);
        }

        @Override
        public boolean reconnect() throws Exception {
            paho.connect(options).waitForCompletion(TIMEOUT_MILLIS);
            return true;
        }

        @Override
        public void leave(boolean goodbye) throws Exception {
            if (goodbye) {
                paho.disconnect().waitForCompletion(TIMEOUT_MILLIS);
            } else {
                paho.disconnectForcibly(0, 1, false);
            }
        }

        @Override
        public void messageArrived(String topic, MqttMessage message) {
            received.receive(topic, message.getPayload(), message.isRetained());
        }

        @Override
        public void disconnected(MqttDisconnectResponse response) {}

        @Override
        public void mqttErrorOccurred(MqttException exception) {}

        @Override
        public void deliveryComplete(IMqttToken token) {}

        @Override
        public void connectComplete(boolean reconnect, String server) {}

        @Override
        public void authPacketArrived(int reason, MqttProperties properties) {}
    }
}
