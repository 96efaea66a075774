package org.ubipri.prisec.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.keys.EmbeddedKeyService;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;

/** The key service inside this process, with no gateway. Takes any broker's URL, such as mqtt://127.0.0.1:1883. */
public final class OwnKeyService {
    private OwnKeyService() {}

    public static void main(String[] args) throws Exception {
        try (EmbeddedKeyService keys = EmbeddedKeyService.start()) {
            keys.putEnvironment("home", EnvironmentType.PRIVATE);
            keys.putUserLevel("home", "resident", AccessLevel.BASIC);
            keys.putDevice("thermometer", """
                    {"profile": "arduino-uno", "owner": "resident"}""");
            keys.putDevice("phone", """
                    {"profile": "redmi-note-3", "owner": "resident"}""");
            keys.putChannel("temperature", """
                    {"environment": "home", "topic": "home/{writer}/temperature", "kind": "state",
                     "write": "BASIC", "read": "GUEST"}""");
            keys.serveMqtt(args[0], MqttOptions.defaults());

            try (PrisecClient phone = PrisecMqtt.connect(args[0], Credentials.parse(keys.issueCredentials("phone")));
                    PrisecClient thermometer =
                            PrisecMqtt.connect(args[0], Credentials.parse(keys.issueCredentials("thermometer")))) {
                CompletableFuture<Message> received = new CompletableFuture<>();
                phone.subscribe("home/+/temperature", received::complete);
                thermometer.publish("home/thermometer/temperature", "21.5".getBytes(UTF_8));

                Message message = received.get(10, SECONDS);
                System.out.println(
                        message.writer() + " says " + new String(message.payload(), UTF_8) + " in " + message.suite());
            }
        }
    }
}
