package org.ubipri.prisec.cli.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.cli.faults.Victim.eventually;

import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.CoapOptions;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.testing.LossyProxy;
import org.ubipri.prisec.gateway.testing.LossyProxy.Weather;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.mqtt.PrisecMqtt;

/** A CoAP reader with default options hears nothing while 200 events are published, a gateway stops and one is killed. */
@Tag("slow")
class PausedReaderIT {
    private static final int BETWEEN_RESTARTS = 100;
    /** Three blocks. */
    private static final String PADDING = " ".repeat(2500);

    private final Queue<String> received = new ConcurrentLinkedQueue<>();
    private final Queue<Reason> rejected = new ConcurrentLinkedQueue<>();

    @TempDir
    Path home;

    @Test
    void onTheEmbeddedBroker() throws Exception {
        try (Victim gateway = new Victim(home)) {
            getsThemAllInOrder(gateway);
        }
    }

    @Test
    void onMosquitto() throws Exception {
        try (Mosquitto broker = Mosquitto.start();
                Victim gateway = new Victim(home, "--broker", broker.url())) {
            getsThemAllInOrder(gateway);
        }
    }

    private void getsThemAllInOrder(Victim gateway) throws Exception {
        gateway.openChannel("events", "home", "home/{writer}/events", "events");
        ClientOptions listening = ClientOptions.defaults()
                .withTimeout(Victim.PATIENCE)
                .withRejections(rejection -> rejected.add(rejection.reason()));
        CoapOptions options = CoapOptions.defaults().withClient(listening);
        try (LossyProxy proxy = new LossyProxy(gateway.coapPort(), 1, Weather.FAIR);
                PrisecClient reader =
                        PrisecCoap.connect("coap://127.0.0.1:" + proxy.port(), enrol(gateway, "reader"), options);
                PrisecClient coap = PrisecCoap.connect(gateway.coapUrl(), enrol(gateway, "coap"), options);
                PrisecClient mqtt = PrisecMqtt.connect(gateway.mqttUrl(), enrol(gateway, "mqtt"), Traffic.PATIENT)) {
            reader.subscribe("home/#", message -> received.add(new String(message.payload(), UTF_8).strip()));
            proxy.turn(new Weather(100, 0, 0, 0, 0));

            publish(0, coap, mqtt);
            gateway.stop();
            gateway.start();
            publish(BETWEEN_RESTARTS, coap, mqtt);
            gateway.kill();
            gateway.start();
            proxy.turn(Weather.FAIR);

            List<String> all = IntStream.range(0, 2 * BETWEEN_RESTARTS)
                    .mapToObj(Integer::toString)
                    .toList();
            eventually("the last event").until(() -> received.contains(all.get(all.size() - 1)));
            assertThat(received).containsExactlyElementsOf(all);
            // What the gateway had stored and not yet acknowledged to its broker comes twice.
            assertThat(rejected).isSubsetOf(Reason.DUPLICATE);
        }
    }

    private static void publish(int from, PrisecClient coap, PrisecClient mqtt) {
        for (int i = from; i < from + BETWEEN_RESTARTS; i++) {
            byte[] payload = (i + (i % 25 == 0 ? PADDING : "")).getBytes(UTF_8);
            if (i % 2 == 0) {
                coap.publish("home/coap/events", payload);
            } else {
                mqtt.publish("home/mqtt/events", payload);
            }
        }
    }

    private static Credentials enrol(Victim gateway, String device) {
        return Credentials.parse(gateway.enrol(device, "redmi-note-3", "home", "BASIC"));
    }
}
