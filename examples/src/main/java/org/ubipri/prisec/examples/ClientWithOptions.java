package org.ubipri.prisec.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;

/**
 * A client with a persistent session, a will, and listeners for messages that its handler does not get. Takes the
 * gateway's mqtt:// URL and the credentials file of site.yaml's phone.
 */
public final class ClientWithOptions {
    private ClientWithOptions() {}

    public static void main(String[] args) throws Exception {
        Credentials phone = Credentials.read(Files.readAllBytes(Path.of(args[1])));
        ClientOptions listeners = ClientOptions.defaults()
                .withRejections(rejection -> System.err.println(rejection.reason() + " on " + rejection.topic()))
                .withHandlerFailures((message, failure) -> System.err.println("failed on " + message.topic()));
        MqttOptions options = MqttOptions.defaults()
                .withClient(listeners)
                .withPersistentSession("main")
                .withWill("home/phone/temperature", "unknown".getBytes(UTF_8));

        try (PrisecClient mqtt = PrisecMqtt.connect(args[0], phone, options)) {
            CompletableFuture<Message> received = new CompletableFuture<>();
            mqtt.subscribe("home/+/files", received::complete);
            mqtt.publish("home/phone/files", "hello".getBytes(UTF_8));
            Message message = received.get(10, SECONDS);
            System.out.println(message.writer() + " says " + new String(message.payload(), UTF_8));
        }
    }
}
