package org.ubipri.prisec.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.PrisecCoap;

/** A message through a gateway over CoAP. Takes its coap:// URL and the credentials file of site.yaml's hub. */
public final class PublishOverCoap {
    private PublishOverCoap() {}

    public static void main(String[] args) throws Exception {
        Credentials hub = Credentials.read(Files.readAllBytes(Path.of(args[1])));
        try (PrisecClient coap = PrisecCoap.connect(args[0], hub)) {
            CompletableFuture<Message> received = new CompletableFuture<>();
            coap.subscribe("home/hub/temperature", received::complete);
            coap.publish("home/hub/temperature", "21.5".getBytes(UTF_8));
            Message message = received.get(10, SECONDS);
            System.out.println(message.writer() + " says " + new String(message.payload(), UTF_8));
        }
    }
}
