package org.ubipri.prisec.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cli.testing.ServeProcess;

class ServeIT {
    @TempDir
    Path home;

    @Test
    void takesSettingsFromVariablesAndFilesAndStopsQuietly() throws Exception {
        Files.writeString(home.resolve("application.yaml"), "prisec:\n  limits:\n    restBody: 1KB\n");
        Map<String, String> variables =
                Map.of("PRISEC_ADMIN_TOKEN", "a-token-from-a-variable", "PRISEC_HTTP_PORT", "x");
        ServeProcess gateway = new ServeProcess(home, variables);
        try (gateway) {
            gateway.call("PUT", "environments/home", " ".repeat(2000), "a-token-from-a-variable")
                    .expect(413);
        }

        assertThat(gateway.log()).isEmpty();
    }
}
