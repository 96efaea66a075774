package org.ubipri.prisec.client;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;

class CredentialsTest {
    private static final String KEY = "5ec2e7".repeat(5) + "00";
    private static final String FILE = """
            {"version": 1, "device": "lock", "number": 7, "suite": "AES-128-GCM",
             "upKey": "KEY", "downKey": "KEY", "mqttPassword": "5ec2e7"}
            """.replace("KEY", KEY);

    @Test
    void neverPrint() {
        Credentials credentials = Credentials.parse(FILE);

        assertThat(credentials).hasToString("credentials of lock");
        assertThat(CredentialSecrets.of(credentials) + " "
                        + CredentialSecrets.of(credentials).upKey())
                .doesNotContain("5ec2e7");
    }

    @Test
    void readTheSameHoweverTheyWereSaved() {
        DeviceSecrets clean = CredentialSecrets.of(Credentials.parse(FILE));

        for (String saved : List.of(
                "\uFEFF" + FILE.replace("\n", "\r\n"),
                FILE.replace(KEY, KEY + "\u00a0"),
                FILE.replace(KEY, " " + KEY.toUpperCase(Locale.ROOT)),
                FILE.replace("{", "{\"fromALaterRelease\": true,"))) {
            assertThat(CredentialSecrets.of(Credentials.parse(saved))).isEqualTo(clean);
        }
        assertThat(CredentialSecrets.of(Credentials.read(("\uFEFF" + FILE).getBytes(UTF_16LE))))
                .isEqualTo(clean);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            00", "downKey | ", "downKey   | upKey: expected 32 hex digits, but found 30
            00", "downKey | zz", "downKey | upKey: expected only the hex digits
            "version": 1  | "version": 2  | upgrade this client
            "number": 7,  | ''            | number: this field is required
            "}            | ''            | not valid JSON
            "upKey"       | “upKey”       | line 2 has curly quotes
            "upKey"       | /* */ "upKey" | line 2 has a comment
            {             | ```json {     | line 1 has a code block
            "number": 7   | "number": 7.000 | number: 7.000 could be thousands
            """)
    void aFaultIsNamedWithoutQuotingASecret(String good, String bad, String message) {
        assertThatThrownBy(() -> Credentials.parse(FILE.replace(good, bad)))
                .hasMessageContaining(message)
                .hasMessageNotContaining("5ec2e7")
                .hasNoCause();
    }

    @Test
    void aSavedErrorIsRecognised() {
        assertThatThrownBy(() -> Credentials.parse("{\"status\": 404, \"detail\": \"there is no device 'lock'\"}"))
                .hasMessageContaining("an error from the gateway");
    }
}
