package org.ubipri.prisec.cli.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cli.testing.Program;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.spi.text.Json;

class ProofCommandsIT extends OnGateway {
    private static final String SITE =
            "channels: {lamps: {environment: home, topic: 'lamps/#', kind: state, write: BASIC, read: BASIC%s}}";

    @TempDir
    Path directory;

    @Test
    void applyTurnsProofsOnAndSubscribeThenShowsThem() throws Exception {
        apply(", proveWriter: false");
        PrisecClient lamp = connect(enrol("lamp", "esp32", "home", "BASIC"));
        Files.writeString(directory.resolve("phone.json"), enrol("phone", "redmi-note-3", "home", "BASIC"));
        lamp.publishRetained("lamps/hall", "on".getBytes(UTF_8));
        assertThat(firstMessage()).containsEntry("writerProven", false).containsEntry("sealedAt", null);
        assertThat(apply("").out()).contains("0 changed, 1 unchanged");

        Program rehearsal = apply(", proveWriter: true", "--dry-run");
        Program real = apply(", proveWriter: true");

        assertThat(real.out()).contains("proveWriter: false -> true", "1 revoked");
        assertThat(real.err()).contains("revokes 1 plain key of channel lamps").isEqualTo(rehearsal.err());
        Map<String, Object> again = firstMessage();
        assertThat(again).containsEntry("writerProven", true).containsEntry("payload", "b24=");
        assertThat(Instant.parse((String) again.get("sealedAt")))
                .isBetween(Instant.now().minusSeconds(120), Instant.now().plusSeconds(10));
    }

    @SuppressWarnings("unchecked")
    private Map<String, Object> firstMessage() throws Exception {
        String options = "subscribe --credentials phone.json --topic lamps/# --json --count 1 --url ";
        return (Map<String, Object>) Json.parse(
                run(List.of((options + gateway.mqttUrl()).split(" "))).out());
    }

    private Program apply(String more, String... options) throws Exception {
        Files.writeString(directory.resolve("site.yaml"), SITE.formatted(more));
        return run(Stream.concat(Stream.of("apply", "site.yaml", "--url", httpUrl()), Stream.of(options))
                .toList());
    }

    private Program run(List<String> arguments) throws Exception {
        List<String> command =
                Stream.concat(Program.PRISEC.stream(), arguments.stream()).toList();
        return new Program(directory, Map.of("PRISEC_TOKEN", adminToken()), command).exits(0);
    }
}
