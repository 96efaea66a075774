package org.ubipri.prisec.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.cli.faults.Victim.eventually;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.PrisecMqtt;

/** A large site's retained values, on a gateway with a heap of 256 MiB and the default quotas. */
@Tag("slow")
class RetainedScaleIT {
    private static final int TOPICS = 50_000;
    private static final int MOST_BYTES_EACH = 2048;

    @TempDir
    Path home;

    @Test
    void fiftyThousandTakeLittleMemoryOutliveAKillAndAllReachASubscriber() throws Exception {
        try (Victim gateway = new Victim(home)) {
            gateway.openChannel("all", "home", "zigbee2mqtt/#", "state");
            Heap before;
            try (PrisecClient bridge = connect(gateway, "bridge")) {
                bridge.publishRetained(topic(0), payload(0));
                before = Heap.of(gateway.pid());
                List<Delivery> deliveries = IntStream.range(0, TOPICS)
                        .mapToObj(i -> bridge.publishRetainedAsync(topic(i), payload(i)))
                        .toList();
                deliveries.forEach(Delivery::await);
            }
            Heap after = Heap.of(gateway.pid());
            double bytesEach = (after.mebibytes() - before.mebibytes()) * (1 << 20) / TOPICS;
            System.out.printf(
                    "A retained topic takes %.0f bytes; the heap has %.1f MiB%n", bytesEach, after.mebibytes());
            assertThat(bytesEach).as("most in %s", after.growthSince(before)).isLessThan(MOST_BYTES_EACH);

            gateway.kill();
            gateway.start();
            Map<String, Integer> received = new ConcurrentHashMap<>();
            try (PrisecClient dashboard = connect(gateway, "dashboard")) {
                dashboard.subscribe(
                        "#",
                        message -> received.put(
                                message.topic(),
                                ByteBuffer.wrap(message.payload()).getInt()));
                eventually("all values").until(() -> received.size() == TOPICS);
            }
            assertThat(IntStream.range(0, TOPICS).filter(i -> received.get(topic(i)) != i))
                    .isEmpty();
        }
    }

    @Test
    void aDeviceThatRetainsWithoutEndIsRefusedAndTheRestGoOn() throws Exception {
        try (Victim gateway = new Victim(home)) {
            gateway.openChannel("all", "home", "zigbee2mqtt/#", "state");
            try (PrisecClient camera = connect(gateway, "camera");
                    PrisecClient lock = connect(gateway, "lock")) {
                assertThatThrownBy(() -> IntStream.range(0, 116)
                                .forEach(i -> camera.publishRetained(topic(i), new byte[1 << 20])))
                        .hasMessageContaining("quota");
                lock.publishRetained("zigbee2mqtt/lock", new byte[1 << 20]);
            }

            assertThat(gateway.get("broker/retained?writer=camera").each("topic"))
                    .hasSize(63);
            gateway.health().expect(200);
        }
    }

    private static String topic(int number) {
        return "zigbee2mqtt/0x%016x/state".formatted(number * 7919L % TOPICS);
    }

    private static byte[] payload(int number) {
        return ByteBuffer.allocate(100).putInt(number).array();
    }

    private static PrisecClient connect(Victim gateway, String device) {
        Credentials credentials = Credentials.parse(gateway.enrol(device, "x86-64-server", "home", "GUEST"));
        return PrisecMqtt.connect(gateway.mqttUrl(), credentials, Traffic.PATIENT);
    }
}
