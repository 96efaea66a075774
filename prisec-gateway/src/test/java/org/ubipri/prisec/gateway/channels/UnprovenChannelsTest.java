package org.ubipri.prisec.gateway.channels;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.gateway.testing.Warnings;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.spi.text.Fields;

class UnprovenChannelsTest {
    @Test
    void theStartNamesTheChannelsOfADatabaseFromBeforeProofs(@TempDir Path directory) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(Path.of("src/test/resources/stored/schema-4.zip"))) {
            FileSystemUtils.copyRecursively(zip.getPath("/data"), directory);
        }
        try (Warnings warnings = new Warnings(UnprovenChannels.class);
                TestGateway gateway = TestGateway.start(Map.of("prisec.data", directory.toString()))) {
            Answer channels = gateway.get("channels");
            assertThat(channels.each("proveWriter")).containsOnly("false");
            assertThat(warnings.lines())
                    .singleElement()
                    .asString()
                    .contains(": " + String.join(", ", channels.each("id")) + ". ", "set proveWriter to true");
            assertThat(gateway.get("channels/" + channels.text("items.0.id") + "/clients")
                            .each("state"))
                    .containsOnly("NOT_ASKED");
        }
    }

    @Test
    void theWarningIsBoundedAndLeavesProvenChannelsOut() {
        try (Warnings warnings = new Warnings(UnprovenChannels.class)) {
            UnprovenChannels.warnOf(List.of(channel("proven", true)));
            assertThat(warnings.lines()).isEmpty();

            UnprovenChannels.warnOf(IntStream.range(0, 5000)
                    .mapToObj(n -> channel("c" + n, n % 2 == 1))
                    .toList());
            assertThat(warnings.lines())
                    .singleElement()
                    .asString()
                    .contains("c0, c2, ", "c198 and 2400 more", "?proveWriter=false");
        }
    }

    private static Channel channel(String id, boolean proveWriter) {
        Map<String, Object> fields =
                Map.of("environment", "home", "topic", id, "kind", "events", "write", "BASIC", "read", "BASIC");
        return Channel.read(id, Fields.of(fields)).orProveWriter(proveWriter);
    }
}
