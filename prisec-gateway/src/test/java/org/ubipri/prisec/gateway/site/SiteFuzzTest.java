package org.ubipri.prisec.gateway.site;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.gateway.documents.Documents;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Text;

/** Any file is refused in one printable line, or sets up a site whose export sets up the same site. */
class SiteFuzzTest {
    static Stream<String> site() throws IOException {
        return Stream.of(
                Files.readString(Path.of("../examples/site.yaml")),
                """
                policy: {deny: [ACORN-128], minimum: {public: {guest: {keyBits: 256}}}}
                devices:
                  - &a {id: "007", profile: {base: esp32, name: 'a: b'}, reportTopic: n/1}
                  - {<<: *a, id: b}
                channels:
                  c: {environment: home, topic: "n/+", kind: events, write: 2, read: 2, protectAs: 5, leaseSeconds: 60}
                """,
                "!%e",
                "a: !%20x b",
                "{\"environments\": [{\"id\": \"e\", \"type\": 2, \"users\": [{\"id\": \"u\", \"level\": 3}]}]}",
                "environments: {\"e\\n\": {type: 2, devices: {ghost: 2}}}",
                "environments: {\"e\\n\": {type: 2, users: 2}}");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void site(String text) {
        assertRoundTrip(text, SiteFormat.YAML);
    }

    static Stream<String> deviceList() throws IOException {
        return Stream.of(
                Files.readString(Path.of("../examples/devices.csv")),
                "Title\r\nID;Profile;# note;reportTopic\r\na;\"{\"\"base\"\": \"\"esp32\"\"}\";x;n/1\r\n;;\r\nb;{architecture: avr, aesInstructions: no}");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void deviceList(String text) {
        assertRoundTrip(text, SiteFormat.CSV);
    }

    private static void assertRoundTrip(String text, SiteFormat format) {
        exportAfter(text, format).ifPresent(export -> {
            assertThat(exportAfter(Documents.toYaml(Json.parse(export)), SiteFormat.YAML))
                    .contains(export);
            assertThat(exportAfter(export, SiteFormat.JSON)).contains(export);
        });
    }

    private static Optional<String> exportAfter(String text, SiteFormat format) {
        try {
            SiteFile file = format == SiteFormat.CSV ? DeviceCsv.read(text) : SiteDocument.read(Documents.parse(text));
            return new KeyService(new MemoryStore()).administer("test", site -> {
                site.putEnvironment(new Environment("home", EnvironmentType.PRIVATE));
                MissingEntries none = new MissingEntries(site, file, Optional.empty(), MissingEntries.Choice.NONE);
                SiteUpdate.apply(site, file, none, false, false);
                return Optional.of(SiteDocument.write(site));
            });
        } catch (InvalidInputException | PrisecException refusal) {
            assertThat(refusal.getMessage()).isEqualTo(Text.printable(refusal.getMessage()));
            return Optional.empty();
        }
    }
}
