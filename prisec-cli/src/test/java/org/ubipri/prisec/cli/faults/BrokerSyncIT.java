package org.ubipri.prisec.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.RawMqtt;

/** The embedded broker acknowledges nothing that a power cut could take back, as its system calls show. */
class BrokerSyncIT {
    private static final int COUNT = 20;
    private static final int RETAINED_AT_QOS_1 = RawMqtt.PUBLISH | 3;
    private static final int AT_QOS_1 = RawMqtt.PUBLISH | 2;
    private static final int AT_QOS_2 = RawMqtt.PUBLISH | 4;

    /** A call that another thread's has interrupted takes two lines, and only the first names the file. */
    private static final Pattern SYNC =
            Pattern.compile("(\\d+) +(?:f\\w*sync\\(\\d+<([^>]*)>|<... f\\w*sync resumed>).*");

    private static final Pattern ACKNOWLEDGEMENT = Pattern.compile(".*write\\w*\\(\\d+<socket:.*\"[@P]\\\\2\\\\0.*");

    @TempDir
    static Path home;

    private static Victim gateway;
    private static RawDevice lock;

    private interface Publishing {
        void on(RawMqtt writer) throws IOException;
    }

    @BeforeAll
    static void start() throws IOException {
        Mosquitto.program("strace");
        gateway = new Victim(home);
        lock = new RawDevice(gateway);
        for (String session : List.of("queued", "paged", "large")) {
            try (RawMqtt away = lock.logIn(session)) {
                away.subscribe("home/" + session);
            }
        }
    }

    @AfterAll
    static void stop() {
        if (gateway != null) {
            gateway.close();
        }
    }

    @Test
    void aRetainedValueIsSyncedFirst() throws Exception {
        assertEachIsSyncedIn("retained", RETAINED_AT_QOS_1, "home/value", 10);
    }

    @Test
    void aMessageForASessionIsSyncedFirst() throws Exception {
        assertEachIsSyncedIn("journal", AT_QOS_1, "home/queued", 10);
        assertEachIsSyncedIn("journal", AT_QOS_2, "home/queued", 10);
    }

    @Test
    void aLargeMessageIsSyncedFirst() throws Exception {
        assertEachIsSyncedIn("large-messages", AT_QOS_1, "home/large", 3 << 20);
    }

    @Test
    void aPagedMessageIsSyncedFirst() throws Exception {
        Path log = home.resolve("first-page.log");
        try (RawMqtt writer = lock.logIn("");
                Strace unused = new Strace(gateway, log, List.of("--trace=fsync"))) {
            for (int id = 1; id <= 30; id++) {
                writer.send(publish(AT_QOS_1, "home/paged", id, 1 << 20));
                writer.next();
            }
        }
        assertThat(log).content().as("the file that names the pages' filter").contains("/address.txt>");
        assertEachIsSyncedIn("paging", AT_QOS_1, "home/paged", 10);
        gateway.delete("broker/sessions?device=lock&clientId=paged");
    }

    @Test
    void writesThatWaitShareASync() throws Exception {
        int many = 250;
        String calls = trace(
                writer -> {
                    for (int id = 1; id <= many; id++) {
                        writer.send(publish(RETAINED_AT_QOS_1, "home/shared", id, 10));
                    }
                    for (int id = 1; id <= many; id++) {
                        assertThat(writer.next()).containsExactly((byte) 0, (byte) id);
                    }
                },
                "retained");

        assertThat(calls.chars().filter(call -> call == 'S').count()).isBetween(1L, many / 2L);
    }

    private static void assertEachIsSyncedIn(String directory, int first, String topic, int bytes) throws Exception {
        String calls = trace(
                writer -> {
                    for (int id = 1; id <= COUNT; id++) {
                        writer.send(publish(first, topic, id, bytes));
                        assertThat(writer.next()).containsExactly((byte) 0, (byte) id);
                    }
                },
                directory);

        assertThat(calls).matches("(S+A){" + COUNT + "}S*");
    }

    /** An S for each sync in that directory as it ends, and an A for each write of acknowledgements. Syncs are slowed. */
    private static String trace(Publishing publishing, String directory) throws Exception {
        Path log = Files.createTempFile(home, "strace", ".log");
        List<String> options =
                List.of("--trace=fsync,fdatasync,write,writev", "--inject=fsync,fdatasync:delay_enter=20ms");
        try (RawMqtt writer = lock.logIn("");
                Strace unused = new Strace(gateway, log, options)) {
            publishing.on(writer);
        }
        return summaryOf(Files.readAllLines(log), "/broker/" + directory + "/");
    }

    private static String summaryOf(List<String> calls, String directory) {
        StringBuilder summary = new StringBuilder();
        Map<String, String> fileByThread = new HashMap<>();
        for (String call : calls) {
            Matcher sync = SYNC.matcher(call);
            if (sync.matches()) {
                String file = fileByThread.compute(
                        sync.group(1), (thread, begun) -> sync.group(2) == null ? begun : sync.group(2));
                summary.append(call.contains("= 0") && file != null && file.contains(directory) ? "S" : "");
            } else if (ACKNOWLEDGEMENT.matcher(call).matches()) {
                summary.append("A");
            }
        }
        return summary.toString();
    }

    private static byte[] publish(int first, String topic, int id, int bytes) {
        return RawMqtt.packet(first, RawMqtt.string(topic), new byte[] {0, (byte) id}, new byte[bytes]);
    }
}
