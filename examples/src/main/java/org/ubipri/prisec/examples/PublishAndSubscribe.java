package org.ubipri.prisec.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.PrisecMqtt;

/** A message through a gateway. Takes its mqtt:// URL and the credentials file of site.yaml's phone. */
public final class PublishAndSubscribe {
    private PublishAndSubscribe() {}

    public static void main(String[] args) throws Exception {
        try (PrisecClient mqtt = PrisecMqtt.connect(args[0], Credentials.read(Files.readAllBytes(Path.of(args[1]))))) {
            CompletableFuture<Message> received = new CompletableFuture<>();
            mqtt.subscribe("home/phone/temperature", received::complete);
            mqtt.publish("home/phone/temperature", "21.5".getBytes(UTF_8));
            Message message = received.get(10, SECONDS);
            System.out.println(message.writer() + " says " + new String(message.payload(), UTF_8));
        }
    }
}
