package org.ubipri.prisec.cli.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.cli.faults.Victim.eventually;

import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;

/** MQTT readers with no named session lag behind while their gateway is killed, and then stopped. */
@Tag("slow")
class MqttReaderIT {
    /** More than the broker sends ahead, so that some are in its queue alone. */
    private static final int BETWEEN_RESTARTS = 300;

    private final CompletableFuture<Void> resumed = new CompletableFuture<>();
    private final Queue<Reason> rejected = new ConcurrentLinkedQueue<>();

    @Test
    void bothVersionsGetEveryMessageInOrder(@TempDir Path home) throws Exception {
        MqttOptions options = MqttOptions.defaults()
                .withClient(ClientOptions.defaults()
                        .withTimeout(Victim.PATIENCE)
                        .withRejections(rejection -> rejected.add(rejection.reason())));
        try (Victim gateway = new Victim(home)) {
            gateway.openChannel("events", "home", "events", "events");
            try (PrisecClient older = connect(gateway, "older", options);
                    PrisecClient newer = connect(gateway, "newer", options.withMqtt5());
                    PrisecClient writer = connect(gateway, "writer", options)) {
                List<Queue<Integer>> readers = List.of(subscribe(older), subscribe(newer));

                publish(writer, 0);
                gateway.kill();
                gateway.start();
                publish(writer, 1);
                gateway.stop();
                gateway.start();
                publish(writer, 2);
                resumed.complete(null);

                List<Integer> all =
                        IntStream.range(0, 3 * BETWEEN_RESTARTS).boxed().toList();
                for (Queue<Integer> received : readers) {
                    eventually("the last event").until(() -> received.contains(all.size() - 1));
                    assertThat(received).containsExactlyElementsOf(all);
                }
                assertThat(rejected).isSubsetOf(Reason.DUPLICATE);
            }
        }
    }

    /** The backlog is larger than the broker keeps in memory, and the writer is ahead of it at each stop. */
    @Test
    void whatIsPublishedDuringAStopDoesNotOvertakeTheBacklog(@TempDir Path home) throws Exception {
        try (Victim gateway = new Victim(home)) {
            gateway.openChannel("events", "home", "events", "events");
            try (PrisecClient reader = connect(gateway, "reader", Traffic.PATIENT);
                    PrisecClient writer = connect(gateway, "writer", Traffic.PATIENT)) {
                Queue<Integer> received = subscribe(reader);

                int sent = 0;
                while (sent < 200) {
                    writer.publish("events", "%090000d".formatted(sent++).getBytes(UTF_8));
                }
                for (int stop = 0; stop < 4; stop++) {
                    Delivery last = writer.publishAsync("events", ("" + sent++).getBytes(UTF_8));
                    last.await();
                    AtomicBoolean stopped = new AtomicBoolean();
                    FutureTask<Boolean> restart = new FutureTask<>(() -> {
                        gateway.stop();
                        stopped.set(true);
                        gateway.start();
                        return true;
                    });
                    new Thread(restart).start();
                    while (!stopped.get() && !restart.isDone()) {
                        last = writer.publishAsync("events", ("" + sent++).getBytes(UTF_8));
                    }
                    restart.get();
                    last.await();
                }
                resumed.complete(null);

                int newest = sent - 1;
                eventually("the last event").until(() -> received.contains(newest));
                assertThat(List.copyOf(received)).isSorted().hasSize(sent);
            }
        }
    }

    private Queue<Integer> subscribe(PrisecClient reader) {
        Queue<Integer> received = new ConcurrentLinkedQueue<>();
        reader.subscribe("events", message -> {
            resumed.join();
            received.add(Integer.valueOf(new String(message.payload(), UTF_8)));
        });
        return received;
    }

    private static void publish(PrisecClient writer, int round) {
        IntStream.range(round * BETWEEN_RESTARTS, (round + 1) * BETWEEN_RESTARTS)
                .mapToObj(i -> writer.publishAsync("events", Integer.toString(i).getBytes(UTF_8)))
                .toList()
                .forEach(Delivery::await);
    }

    private static PrisecClient connect(Victim gateway, String device, MqttOptions options) {
        Credentials credentials = Credentials.parse(gateway.enrol(device, "redmi-note-3", "home", "BASIC"));
        return PrisecMqtt.connect(gateway.mqttUrl(), credentials, options);
    }
}
