package org.ubipri.prisec.gateway.storage.masterkey;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.gateway.Gateway;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.spi.crypto.KeyMaterial;

@EnabledOnOs({OS.LINUX, OS.MAC})
class MasterKeyCommandTest {
    private static final String KEY = "5a".repeat(32);
    private static final Optional<byte[]> CHECK =
            Optional.of(new MasterKey(KeyMaterial.parseHex(KEY, 256)).checkValue());

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "printf KEY",
                "echo KEY | tr a A",
                "printf '\\357\\273\\277 KEY\\r\\n\\n'",
                "cat; echo note >&2; echo KEY"
            })
    void takesTheKeyAsProgramsPrintIt(String command) {
        assertThat(command(command).read(Optional.empty()).matches(CHECK.orElseThrow()))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', textBlock = """
            echo KEY; echo KEY >&2; exit 2 ! exited with status 2
            KEY                            ! on the PATH
            true                           ! printed nothing
            echo key=KEY                   ! 69 bytes that are not a key
            echo KEY; echo KEY             ! 130 bytes that are not a key
            yes KEY                        ! over 4096 bytes
            echo KEY | tr a b              ! not the one
            """)
    void saysWhatIsWrongAndQuotesNeitherTheCommandNorItsOutput(String command, String words) {
        assertThat(catchThrowable(() -> command(command).read(CHECK)))
                .hasMessageStartingWith("--master-key-command ")
                .hasMessageContaining(words)
                .hasMessageNotContainingAny("5a", "5b")
                .hasNoCause();
    }

    @Test
    void refusesANewKeyThatDiffersEachTime() {
        assertThatThrownBy(() -> command("printf %064d $$").read(Optional.empty()))
                .hasMessageContaining("another key each time");
    }

    @Test
    void endsACommandThatHangsAndWhatItStarted() throws IOException {
        Path pid = directory.resolve("pid");
        MasterKeyCommand hanging = new MasterKeyCommand(
                "--to-command", "sleep 600 & echo $! > '" + pid + "'; wait", Duration.ofSeconds(1));

        assertThatThrownBy(() -> hanging.read(CHECK)).hasMessageStartingWith("--to-command did not finish");

        long child = Long.parseLong(Files.readString(pid).strip());
        // One that has ended but has not been reaped has no command.
        await().until(() ->
                ProcessHandle.of(child).flatMap(left -> left.info().command()).isEmpty());
    }

    @Test
    void aFailureNeverLeadsToAKeyFileOrADatabase() {
        try (DataDirectory data = DataDirectory.claim(directory)) {
            assertThatThrownBy(() -> Database.open(data, null, command("false"), new SimpleMeterRegistry()))
                    .hasMessageContaining("status 1");
        }

        assertThat(directory.toFile().list()).containsExactly(DataDirectory.LOCK);
    }

    @Test
    void aFileAndACommandTogetherAreRefused() {
        assertThatThrownBy(() -> Gateway.start(Map.of(
                        "prisec.data",
                        directory.toString(),
                        "prisec.master-key",
                        "file",
                        "prisec.master-key-command",
                        "echo " + KEY)))
                .hasMessage("prisec.master-key-command: the key is also given by prisec.master-key; keep one");
    }

    private static MasterKeyCommand command(String text) {
        return new MasterKeyCommand("--master-key-command", text.replace("KEY", KEY));
    }
}
