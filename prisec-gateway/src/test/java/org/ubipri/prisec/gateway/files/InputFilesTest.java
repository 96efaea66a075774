package org.ubipri.prisec.gateway.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InputFilesTest {
    @TempDir
    private Path directory;

    @Test
    void aSecretIsTheSameHoweverItWasSaved() throws IOException {
        for (byte[] saved : List.of(
                "s3 cret".getBytes(UTF_8),
                "\uFEFFs3 cret \r\n\r\n".getBytes(UTF_8),
                "\uFEFFs3 cret\r\n".getBytes(UTF_16LE),
                "s3 cret\n".getBytes(UTF_16),
                "\n\u00a0s3 cret\u200b".getBytes(UTF_8))) {
            assertThat(secretIn(saved)).isEqualTo("s3 cret");
        }
    }

    @Test
    void aSecretAmongOtherLinesIsRefusedAndNotQuoted() {
        assertThatThrownBy(() -> secretIn("# the broker\ns3cret\n".getBytes(UTF_8)))
                .hasMessageEndingWith("saved: expected the password alone, on one line; remove the rest");
    }

    @Test
    void anotherEncodingIsRefusedAtItsLine() {
        assertThatThrownBy(() -> secretIn("\r\n\rküche".getBytes(ISO_8859_1)))
                .hasMessageContaining("saved: line 3 is not UTF-8");
        assertThatThrownBy(() -> secretIn("s3cret".getBytes(UTF_16LE))).hasMessageContaining("line 1 is not UTF-8");
        assertThatThrownBy(() -> secretIn("\uFEFFs3cret".getBytes(Charset.forName("UTF-32LE"))))
                .hasMessageContaining("line 1 is not UTF-8");
    }

    private String secretIn(byte[] saved) throws IOException {
        return InputFiles.readSecret(Files.write(directory.resolve("saved"), saved), "password");
    }
}
