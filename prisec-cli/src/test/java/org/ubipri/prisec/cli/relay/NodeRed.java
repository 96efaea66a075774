package org.ubipri.prisec.cli.relay;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.cli.testing.Program;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.Rest;
import org.ubipri.prisec.spi.text.Json;

/** The real Node-RED, with {@code flows.json}. It has no editor and no telemetry, so it calls nothing but its broker. */
final class NodeRed extends Rest implements AutoCloseable {
    private final int port = Mosquitto.freePort();
    private final Program process;

    NodeRed(Path directory, Mosquitto broker) throws IOException {
        Path program = Mosquitto.program("node-red");
        Path home = Files.createTempDirectory(directory, "node-red");
        try (InputStream flows = NodeRed.class.getResourceAsStream("flows.json")) {
            Files.copy(flows, home.resolve("flows.json"));
        }
        Files.writeString(
                home.resolve("settings.js"),
                "module.exports = {uiHost: '127.0.0.1', uiPort: %d, httpAdminRoot: false, flowFile: 'flows.json'};"
                        .formatted(port));
        process = new Program(
                home,
                Map.of("PLAIN_PORT", "" + broker.port(), "no_proxy", "127.0.0.1"),
                List.of(program.toString(), "--no-telemetry", "--userDir", home.toString()));
    }

    NodeRed connected() throws IOException {
        process.until("Connected to broker").until("Started flows");
        return this;
    }

    /** The last payload on each topic, followed by " retained" if it was. */
    Map<String, Object> seen() {
        return get("/seen").json();
    }

    void publish(String topic, String payload) {
        String body = Json.write(Map.of("topic", topic, "payload", payload));
        call("POST", "/send", body, null, "Content-Type", "application/json").expect(200);
    }

    @Override
    public String httpUrl() {
        return "http://127.0.0.1:" + port;
    }

    @Override
    public String adminToken() {
        return "none";
    }

    @Override
    public void close() {
        process.close();
    }
}
