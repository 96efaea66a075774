package org.ubipri.prisec.cli.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.cli.testing.Program;
import org.ubipri.prisec.cli.testing.ServeProcess;

/** What needs a process of its own: a real kill, and real variables. */
class ServeSafetyIT {
    private static final String TOKEN = "a-long-token-${q:Z}";

    @TempDir
    Path home;

    @Test
    void aCopyPutBackAfterAKillIsRefusedUntilItIsAccepted() throws Exception {
        Path database = home.resolve("data/prisec.mv.db");
        Path masterKey = Files.writeString(home.resolve("key"), "5a".repeat(32));
        Files.setPosixFilePermissions(masterKey, PosixFilePermissions.fromString("rw-r--r--"));
        Map<String, String> variables = Map.of("PRISEC_ADMIN_TOKEN", TOKEN, "PRISEC_MASTER_KEY", "key");
        try (ServeProcess gateway = new ServeProcess(home, variables)) {
            gateway.call("GET", "site", null, "a-long-token-Z").expect(401);
            gateway.call("PUT", "devices/lamp", "{\"profile\": \"esp32\"}", TOKEN)
                    .expectSuccess();
            gateway.call("POST", "devices/lamp/credentials", null, TOKEN).expectSuccess();
            Files.copy(database, home.resolve("copy"));
            gateway.call("DELETE", "devices/lamp/credentials", null, TOKEN).expectSuccess();
            gateway.kill();
        }
        assertThat(Files.getPosixFilePermissions(masterKey)).isEqualTo(PosixFilePermissions.fromString("rw-r-----"));
        Files.copy(home.resolve("copy"), database, StandardCopyOption.REPLACE_EXISTING);

        try (Program refused = serve(variables).exits(1)) {
            assertThat(refused.err())
                    .startsWith("prisec: the database is older")
                    .hasLineCount(1);
            try (Program accepted = prisec(Map.of(), refused.err().strip().split("with: prisec ", 2)[1])) {
                assertThat(accepted.exits(0).out()).contains("Revoked again: the credentials of lamp");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PRISEC_LIMITS_AUDIT_DAYS | ${q:5}        | prisec: PRISEC_LIMITS_AUDIT_DAYS: expected a whole number
            PRISEC_DATABASE          | jdbc:x:sesame | (set by PRISEC_DATABASE)
            PRISEC_DATABSE           | jdbc:x:sesame | did you mean PRISEC_DATABASE?
            """)
    void anErrorNamesItsVariable(String variable, String value, String words) throws Exception {
        try (Program refused = serve(Map.of(variable, value, "PRISEC_TOKEN", "another command's"))) {
            assertThat(refused.exits(2).err()).contains(words).doesNotContain("sesame");
        }
    }

    private Program serve(Map<String, String> variables) throws IOException {
        return prisec(variables, "serve --data data --http-port 0 --mqtt-port 0 --coap-port 0");
    }

    private Program prisec(Map<String, String> variables, String words) throws IOException {
        return new Program(
                home,
                variables,
                Stream.concat(Program.PRISEC.stream(), Stream.of(words.split(" ")))
                        .toList());
    }
}
