package org.ubipri.prisec.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.cli.faults.Victim.eventually;

import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.gateway.testing.RawMqtt;

/**
 * The embedded broker acknowledges no message whose write has failed or was cut short. A file size limit cuts the write
 * that crosses it, as a disk does that fills up.
 */
class FailedWriteIT {
    private static final String TOPIC = "home/queued";
    private static final String CONSUMED = "home/consumed";
    private static final int AT_QOS_1 = RawMqtt.PUBLISH | 2;
    private static final int LAST = Short.MAX_VALUE;

    @TempDir
    static Path home;

    private static Victim gateway;
    private static RawDevice lock;

    @BeforeAll
    static void start() throws IOException {
        gateway = new Victim(home);
        lock = new RawDevice(gateway);
    }

    @AfterAll
    static void stop() {
        if (gateway != null) {
            gateway.close();
        }
    }

    @AfterEach
    void endSession() {
        gateway.delete("broker/sessions?device=lock&clientId=away");
    }

    /** A backlog of 30 MiB is more than stays in memory, so what follows it is paged. */
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "a failed write to the journal, 0, 0, 100",
        "a short write to the journal, 0, 1000000, 100000",
        "a failed write in the middle of a large message, 0, 2500000, 3000000",
        "a short write at the end of a large message, 0, 2999999, 3000000",
        "a failed write to a page, 30, 0, 100",
        "a short write to a page, 30, 20000, 3000"
    })
    void whatIsAcknowledgedOutlasts(String fault, int backlogMebibytes, int fileLimit, int bytes) throws Exception {
        try (RawMqtt away = lock.logIn("away")) {
            away.subscribe(TOPIC);
        }
        List<Integer> acknowledged = new ArrayList<>();
        try (RawMqtt writer = lock.logIn("")) {
            while (acknowledged.size() < backlogMebibytes) {
                acknowledged.add(publish(writer, acknowledged.size() + 1, 1 << 20));
            }
            gateway.limitFileSize("" + fileLimit);
            while (acknowledged.size() < 100) {
                acknowledged.add(publish(writer, acknowledged.size() + 1, bytes));
            }
        } catch (EOFException | SocketException hungUp) {
            awaitHealth(503);
        } finally {
            gateway.limitFileSize("unlimited");
        }
        awaitHealth(200);

        assertThat(acknowledged).as("until %s", fault).hasSizeBetween(backlogMebibytes, 99);
        assertThat(readWholeMessages()).containsAll(acknowledged);
    }

    @Test
    void aFailedCompactionLeavesTheJournalAsItWas() throws Exception {
        try (RawMqtt away = lock.logIn("away")) {
            away.subscribe(TOPIC);
        }
        List<String> failing = new ArrayList<>(List.of("--trace=write", "--inject=write:error=EIO"));
        for (int file = 1; file <= 500; file++) {
            failing.add("--trace-path=" + home.resolve("data/broker/journal/activemq-data-" + file + ".amq.cmp"));
        }
        List<Integer> acknowledged = new ArrayList<>();
        try (RawMqtt writer = lock.logIn("");
                RawMqtt reader = lock.logIn("present");
                Strace unused = new Strace(gateway, home.resolve("strace.log"), failing)) {
            reader.subscribe(CONSUMED);
            while (acknowledged.size() < 1000) {
                acknowledged.add(publish(writer, acknowledged.size() + 1, 100));
                writer.send(RawMqtt.packet(AT_QOS_1, RawMqtt.string(CONSUMED), new byte[] {-1, -1}, new byte[200_000]));
                writer.next();
                reader.acknowledge(CONSUMED, reader.next());
            }
        } catch (EOFException | SocketException hungUp) {
            awaitHealth(503);
        }
        awaitHealth(200);
        gateway.delete("broker/sessions?device=lock&clientId=present");

        assertThat(acknowledged).as("until the journal is compacted").hasSizeBetween(1, 999);
        assertThat(readWholeMessages()).containsAll(acknowledged);
    }

    /** The payload has its number at both ends. */
    private static int publish(RawMqtt writer, int number, int bytes) throws IOException {
        ByteBuffer payload = ByteBuffer.allocate(bytes).putInt(0, number).putInt(bytes - Integer.BYTES, number);
        byte[] id = ByteBuffer.allocate(2).putShort((short) number).array();
        writer.send(RawMqtt.packet(AT_QOS_1, RawMqtt.string(TOPIC), id, payload.array()));
        assertThat(writer.next()).isEqualTo(id);
        return number;
    }

    private static List<Integer> readWholeMessages() throws IOException {
        try (RawMqtt writer = lock.logIn("")) {
            publish(writer, LAST, 8);
        }
        int afterTopic = RawMqtt.string(TOPIC).length;
        List<Integer> numbers = new ArrayList<>();
        try (RawMqtt reader = lock.logIn("away")) {
            while (!numbers.contains(LAST)) {
                ByteBuffer message = ByteBuffer.wrap(reader.next());
                numbers.add(message.getInt(afterTopic + 2));
                assertThat(numbers).endsWith(message.getInt(message.limit() - Integer.BYTES));
                reader.acknowledge(TOPIC, message.array());
            }
        }
        return numbers;
    }

    private static void awaitHealth(int status) {
        eventually("health " + status)
                .pollInterval(Duration.ofMillis(100))
                .untilAsserted(() -> gateway.health().expect(status));
    }
}
