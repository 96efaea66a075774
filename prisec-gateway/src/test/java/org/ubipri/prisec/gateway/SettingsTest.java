package org.ubipri.prisec.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.context.properties.bind.Binder;
import org.ubipri.prisec.mqtt.spi.options.Login;

class SettingsTest {
    private static final String[] PIECES = {"${", "}", "$", "\\", "{", ":", "prisec.data", "sign.dollar", "#{", " ", "'"
    };

    @TempDir
    Path directory;

    @Test
    void everyValueArrivesAsItWasSetWhetherWeOrSpringReadIt() {
        Random random = new Random(1);
        for (int n = 0; n < 300; n++) {
            String value = random.ints(1 + random.nextInt(8), 0, PIECES.length)
                    .mapToObj(piece -> PIECES[piece])
                    .collect(Collectors.joining("", "", n % 2 == 0 ? "x" : "${q:Z} "));
            SettingSources sources = SettingSources.of(Map.of(
                    "prisec.data", "data",
                    "prisec.broker", "mqtt://127.0.0.1",
                    "prisec.broker-user", "me",
                    "prisec.broker-password", value,
                    "server.server-header", value));

            assertThat(new Settings(sources, new Origins()).brokerLogin.map(Login::password))
                    .hasValue(value);
            assertThat(Binder.get(sources.environment)
                            .bind("server.server-header", String.class)
                            .get())
                    .isEqualTo(value);
        }
    }

    @Test
    void aFileIsTakenLiterallyAndNamed() throws IOException {
        assertThat(fromFile("admin-token: a-long-token-${q:Z}").adminToken.orElseThrow())
                .returns("a-long-token-${q:Z}", token -> token.secret())
                .returns("prisec.admin-token in " + directory.resolve("own.yaml"), token -> token.origin());
        assertThatThrownBy(() -> fromFile("httpPort: x"))
                .hasMessageStartingWith("prisec.httpPort in " + directory.resolve("own.yaml") + ": expected");
        assertThatThrownBy(() -> fromFile("admin-token: 01234567012345670"))
                .hasMessageContainingAll("own.yaml", "quotes")
                .hasMessageNotContaining("1234");
    }

    @Test
    void anErrorNamesTheOptionOrSystemPropertyThatItCameFrom() {
        Map<String, String> wrong = Map.of("prisec.data", "data", "prisec.http-port", "x");
        assertThatThrownBy(() -> read(wrong, Map.of())).hasMessageStartingWith("--http-port: ");
        assertThatThrownBy(() -> read(Map.of(), wrong)).hasMessageStartingWith("--set prisec.http-port: ");
        System.setProperty("prisec.limits.nesting", "${q:5}");
        try {
            assertThatThrownBy(() -> read(Map.of("prisec.data", "data"), Map.of()))
                    .hasMessageStartingWith("-Dprisec.limits.nesting: ");
        } finally {
            System.clearProperty("prisec.limits.nesting");
        }
    }

    private Settings fromFile(String line) throws IOException {
        Path file = Files.writeString(directory.resolve("own.yaml"), "prisec:\n  data: data\n  " + line + "\n");
        return read(Map.of(), Map.of("spring.config.location", file.toString()));
    }

    private static Settings read(Map<String, String> options, Map<String, String> set) {
        return new Settings(SettingSources.ofProcess(options, set), new Origins());
    }
}
