package org.ubipri.prisec.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.Selection;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.shared.Opener;
import org.ubipri.prisec.shared.Sealer;
import org.ubipri.prisec.shared.SharedSecret;

/** Two apps with a shared secret and their own Paho clients. Takes any broker's URL, such as tcp://127.0.0.1:1883. */
public final class SharedSecretOverMqtt {
    private SharedSecretOverMqtt() {}

    public static void main(String[] args) throws Exception {
        // Made once and given to both apps, by a QR code for example.
        String secret = SharedSecret.generate().exposeHex();

        MqttClient lock = connect(args[0]);
        Opener opener = SharedSecret.parse(secret)
                .opener(Policy.defaults().minimum(AccessLevel.ADVANCED, EnvironmentType.PUBLIC));
        CompletableFuture<String> received = new CompletableFuture<>();
        lock.subscribe("home/lock/commands", (topic, message) -> {
            try {
                received.complete(new String(opener.open(topic, message.getPayload()), UTF_8));
            } catch (PrisecException e) {
                // Paho would disconnect if this reached it.
                System.err.println(e.getMessage());
            }
        });

        MqttClient phone = connect(args[0]);
        Selection choice =
                Selector.standard().select(DeviceProfile.detect(), AccessLevel.ADVANCED, EnvironmentType.PUBLIC);
        Sealer sealer = SharedSecret.parse(secret).sealer(choice);
        phone.publish("home/lock/commands", sealer.seal("home/lock/commands", "open".getBytes(UTF_8)), 1, false);

        try {
            System.out.println("the door is " + received.get(10, SECONDS));
        } finally {
            phone.disconnect();
            lock.disconnect();
        }
    }

    private static MqttClient connect(String url) throws MqttException {
        MqttClient client = new MqttClient(url, MqttClient.generateClientId(), new MemoryPersistence());
        client.connect();
        return client;
    }
}
