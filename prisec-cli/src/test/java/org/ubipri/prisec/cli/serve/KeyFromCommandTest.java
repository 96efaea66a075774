package org.ubipri.prisec.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.cli.CommandRun;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.spi.crypto.KeyMaterial;

@EnabledOnOs({OS.LINUX, OS.MAC})
class KeyFromCommandTest {
    private final String first = KeyMaterial.random(256).exposeHex();
    private final String second = KeyMaterial.random(256).exposeHex();

    @TempDir
    Path home;

    @Test
    void everyCommandTakesItAndNoFileHoldsIt() throws IOException {
        Path data = home.resolve("data");
        Path restored = home.resolve("restored");
        Path backup = home.resolve("site.backup");
        Path runs = home.resolve("runs");
        Path file = Files.writeString(Files.createDirectory(data).resolve("master-key"), first);
        try (DataDirectory claimed = DataDirectory.claim(data);
                Database database = Database.open(claimed, null, null, new SimpleMeterRegistry());
                OutputStream out = Files.newOutputStream(backup)) {
            new KeyService(database).administer("test", site -> {
                site.putDevice(new Device("lamp", DeviceProfile.builtIn("esp32"), null, null, null));
                return site.credentials().issue("lamp");
            });
            database.backUp(out);
        }
        assertThat(KeyFiles.holding(first, home)).containsExactly(file);
        assertThat(succeed("rotate-master-key --data", data, "--to-command", "echo " + second))
                .contains("2 keys are now wrapped under the key that --to-command prints");
        Files.delete(file);

        String counted = "echo >> '" + runs + "'; echo " + first;
        assertThat(succeed("restore", backup, "--data", restored, "--master-key-command", counted))
                .contains("--master-key-command COMMAND");
        succeed("accept-older-database --force --data", restored, "--master-key-command", counted);
        succeed(
                "rotate-master-key --data",
                restored,
                "--master-key-command",
                counted,
                "--to-command",
                "echo " + second);
        assertThat(Files.readAllLines(runs)).as("one run for each").hasSize(3);
        assertThat(CommandRun.run("accept-older-database --force --data", restored)
                        .err())
                .contains("is missing", "--master-key-command");
        try (TestGateway gateway = TestGateway.start(Map.of(
                "prisec.data",
                restored.toString(),
                "prisec.database",
                "",
                "prisec.master-key-command",
                "echo " + second))) {
            gateway.get("devices/lamp").expect(200);
            assertThat(gateway.get("events/verify").json()).isEqualTo(Map.of("intact", true));
        }

        assertThat(KeyFiles.holding(first, home)).isEmpty();
        assertThat(KeyFiles.holding(second, home)).isEmpty();
        succeed("rotate-master-key --data", data, "--master-key-command", "echo " + second, "--to", file);
        succeed("accept-older-database --force --data", data);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rotate-master-key                                          | --to FILE or --to-command
            rotate-master-key --to a --to-command b                    | keep one
            accept-older-database --master-key a --master-key-command b | keep one
            restore site.backup                                        | --master-key or --master-key-command
            """)
    void exactlyOneSourceMustBeGiven(String words, String complaint) {
        CommandRun run = CommandRun.run(words, "--data", home);

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(complaint);
    }

    private String succeed(String words, Object... more) {
        CommandRun run = CommandRun.run(words, more);
        assertThat(run.status()).as(run.err()).isZero();
        assertThat(run.out() + run.err()).doesNotContain(first, second);
        return run.out();
    }
}
