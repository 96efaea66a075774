package org.ubipri.prisec.gateway.console;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;

/** What the pages do is tested in a browser, by {@code .ci/console}. */
class ConsoleTest extends OnGateway {
    @Test
    void servesThePageToAnyoneUnderAStrictPolicy() {
        Answer page = fetch("/").expect(200);

        assertThat(page.header("Content-Type")).startsWith("text/html");
        assertThat(page.header("Content-Security-Policy"))
                .contains("default-src 'none'", "frame-ancestors 'none'", "trusted-types 'none'")
                .doesNotContain("unsafe");
        assertThat(fetch("/console/vendor/chart.js").expect(200).body()).contains("Chart.js v");
    }

    @Test
    void aBrowserKeepsAFileUntilItChanges() {
        Answer script = fetch("/console/main.js").expect(200);

        assertThat(script.header("Content-Type")).startsWith("text/javascript");
        assertThat(script.headers().allValues("Cache-Control")).containsExactly("no-cache");
        gateway.call("GET", "/console/main.js", null, null, "If-None-Match", script.header("ETag"))
                .expect(304);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"absent.js", "", "pages", "../console/main.js", "%2e%2e/console/main.js", "../db/migration"})
    void servesNothingElse(String path) {
        assertThat(fetch("/console/" + path).status()).isIn(400, 404);
    }

    private Answer fetch(String path) {
        return gateway.call("GET", path, null, null);
    }
}
