package org.ubipri.prisec.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.cli.faults.Victim.eventually;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.testing.RawMqtt;

/** A message that has a file of its own, behind a backlog that is paged for two filters. */
class PagedLargeMessageIT {
    private static final String TOPIC = "home/camera";
    private static final int BACKLOG = 30;
    private static final int LARGE_BYTES = 3_000_000;
    private static final List<String> FILTERS = List.of("home/#", "home/+");

    @TempDir
    Path home;

    private RawDevice lock;

    @Test
    void reachesEachReaderWholeAndLeavesNoFile() throws IOException {
        try (Victim gateway = new Victim(home)) {
            lock = new RawDevice(gateway);
            for (String filter : FILTERS) {
                try (RawMqtt away = lock.logIn(filter)) {
                    away.subscribe(filter);
                }
            }
            try (RawMqtt writer = lock.logIn("")) {
                for (int id = 1; id <= BACKLOG; id++) {
                    publish(writer, 1, id, 1 << 20);
                }
                publish(writer, 1, BACKLOG + 1, LARGE_BYTES);
                publish(writer, 2, BACKLOG + 2, LARGE_BYTES);
            }
            gateway.kill();
            gateway.start();

            readAllOf(FILTERS.get(0));
            eventually("the first reader's files gone").until(() -> largeFiles() <= 2);
            readAllOf(FILTERS.get(1));
            eventually("every file gone").until(() -> largeFiles() == 0);
        }
    }

    private static void publish(RawMqtt writer, int qos, int id, int bytes) throws IOException {
        byte[] packetId = {0, (byte) id};
        writer.send(RawMqtt.packet(RawMqtt.PUBLISH | qos << 1, RawMqtt.string(TOPIC), packetId, new byte[bytes]));
        assertThat(writer.next()).isEqualTo(packetId);
    }

    private void readAllOf(String session) throws IOException {
        int afterTopic = RawMqtt.string(TOPIC).length;
        try (RawMqtt reader = lock.logIn(session)) {
            for (int number = 1; number <= BACKLOG + 2; number++) {
                byte[] message = reader.next();
                assertThat(message.length - afterTopic - 2).isEqualTo(number > BACKLOG ? LARGE_BYTES : 1 << 20);
                reader.acknowledge(TOPIC, message);
            }
            // The answer to a ping shows that the acknowledgements have been read.
            reader.send(RawMqtt.packet(0xC0));
            assertThat(reader.next()).isEmpty();
        }
    }

    private int largeFiles() {
        return home.resolve("data/broker/large-messages").toFile().list().length;
    }
}
