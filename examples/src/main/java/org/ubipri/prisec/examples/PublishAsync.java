package org.ubipri.prisec.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;

/**
 * Many messages over MQTT 5, without waiting for each. The loop slows to the broker's pace once 4,096 are on their way,
 * and closing waits for the rest. Takes the gateway's mqtt:// URL and the credentials file of site.yaml's phone.
 */
public final class PublishAsync {
    private PublishAsync() {}

    public static void main(String[] args) throws Exception {
        Credentials phone = Credentials.read(Files.readAllBytes(Path.of(args[1])));
        AtomicInteger delivered = new AtomicInteger();
        try (PrisecClient mqtt =
                PrisecMqtt.connect(args[0], phone, MqttOptions.defaults().withMqtt5())) {
            for (int i = 0; i < 1000; i++) {
                mqtt.publishAsync("home/phone/temperature", ("21." + i).getBytes(UTF_8))
                        .whenDone(delivered::incrementAndGet, failure -> System.err.println(failure.getMessage()));
            }
            mqtt.publish("home/phone/temperature", "22".getBytes(UTF_8));
        }
        System.out.println(delivered + " delivered");
    }
}
