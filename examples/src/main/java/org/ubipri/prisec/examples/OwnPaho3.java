package org.ubipri.prisec.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.eclipse.paho.client.mqttv3.MqttAsyncClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.PrisecPaho3;

/**
 * PRISEC over the application's own Paho client for MQTT 3.1.1. Takes the broker's URL as Paho writes it, such as
 * tcp://127.0.0.1:1883, and the credentials file of site.yaml's phone.
 */
public final class OwnPaho3 {
    private OwnPaho3() {}

    public static void main(String[] args) throws Exception {
        Credentials phone = Credentials.read(Files.readAllBytes(Path.of(args[1])));
        MqttConnectOptions options = new MqttConnectOptions();
        options.setAutomaticReconnect(true);
        PrisecPaho3.setLogin(options, phone);
        MqttAsyncClient paho = new MqttAsyncClient(args[0], "phone-app", new MemoryPersistence());
        paho.connect(options).waitForCompletion();

        try (PrisecClient sealed = PrisecPaho3.attach(paho, phone)) {
            CompletableFuture<Message> received = new CompletableFuture<>();
            sealed.subscribe("home/phone/temperature", received::complete);
            sealed.publish("home/phone/temperature", "21.5".getBytes(UTF_8));
            Message message = received.get(10, SECONDS);
            System.out.println(message.writer() + " says " + new String(message.payload(), UTF_8));
        } finally {
            paho.disconnect().waitForCompletion();
            paho.close();
        }
    }
}
