package org.ubipri.prisec.gateway.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.faults.Victim.eventually;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.peers.RawMqtt;
import org.ubipri.prisec.internal.Fields;

/** A message that has a file of its own, behind a backlog that is paged for two filters. */
class PagedLargeMessageIT {
    private static final String TOPIC = "home/camera";
    private static final int BACKLOG = 30;
    private static final int LARGE_BYTES = 3_000_000;
    private static final List<String> FILTERS = List.of("home/#", "home/+");

    @TempDir
    Path home;

    private Victim gateway;
    private String password;

    @Test
    void reachesEachReaderWholeAndLeavesNoFile() throws IOException {
        try (Victim running = new Victim(home)) {
            gateway = running;
            gateway.openChannel("all", "home", "home/#", "state");
            password = Fields.parse(gateway.enrol("lock", "x86-64-server", "home", "GUEST"))
                    .text("mqttPassword");
            for (String filter : FILTERS) {
                try (RawMqtt away = logIn(filter)) {
                    away.subscribe(filter);
                }
            }
            try (RawMqtt writer = logIn("")) {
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
        try (RawMqtt reader = logIn(session)) {
            for (int number = 1; number <= BACKLOG + 2; number++) {
                byte[] message = reader.next();
                assertThat(message.length - afterTopic - 2).isEqualTo(number > BACKLOG ? LARGE_BYTES : 1 << 20);
                reader.send(RawMqtt.packet(0x40, Arrays.copyOfRange(message, afterTopic, afterTopic + 2)));
            }
            // The answer to a ping shows that the acknowledgements have been read.
            reader.send(RawMqtt.packet(0xC0));
            assertThat(reader.next()).isEmpty();
        }
    }

    private int largeFiles() {
        return home.resolve("data/broker/large-messages").toFile().list().length;
    }

    private RawMqtt logIn(String session) throws IOException {
        RawMqtt client = new RawMqtt(URI.create(gateway.mqttUrl()).getPort());
        assertThat(client.logIn(4, session, "lock", password)[1]).isZero();
        return client;
    }
}
