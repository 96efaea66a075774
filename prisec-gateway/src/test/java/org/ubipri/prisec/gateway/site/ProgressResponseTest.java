package org.ubipri.prisec.gateway.site;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.spi.text.Fields;

class ProgressResponseTest extends OnGateway {
    @Test
    void theLastLineHasTheReport() {
        List<Fields> lines = apply("devices: {followed: {profile: esp32}}");

        assertThat(lines.subList(0, lines.size() - 1)).isNotEmpty().allMatch(line -> line.has("progress"));
        assertThat(last(lines, "result").objects("changes", change -> change.text("id")))
                .containsExactly("followed");
        get("devices/followed");
    }

    @Test
    void theLastLineHasTheProblemOfAFileThatChangesNothing() {
        List<Fields> lines = apply("""
                devices: {innocent: {profile: esp32}}
                channels: {c: {environment: mars, topic: m, kind: state, write: 2, read: 2}}
                """);

        assertThat(last(lines, "problem").text("code")).isEqualTo("INVALID_INPUT");
        assertThat(last(lines, "problem").text("detail")).startsWith("channels.c.environment: there is no");
        call("GET", "devices/innocent", null).expect(404);
    }

    @Test
    void aFileThatCannotBeReadKeepsItsStatus() {
        call("POST", "site", "device: {}", adminToken(), "Accept", "application/x-ndjson")
                .expect(400);
    }

    @Test
    void linesFollowTheWorkUntilTheCallerHangsUpWhichStopsIt() {
        String expected = "{\"progress\":{\"step\":\"counting\",\"done\":3,\"total\":7}}\n";
        AtomicReference<RuntimeException> stoppedBy = new AtomicReference<>();
        ProgressResponse response = new ProgressResponse(hangingUpAfter(expected), null);

        assertThatIOException()
                .isThrownBy(() -> response.follow(progress -> {
                    try {
                        while (true) {
                            progress.reached("counting", 3, 7);
                            LockSupport.parkNanos(1_000_000);
                        }
                    } catch (RuntimeException e) {
                        stoppedBy.set(e);
                        throw e;
                    }
                }));

        assertThat(stoppedBy.get()).isInstanceOf(CancellationException.class);
    }

    @Test
    void cancellingStopsWorkOnlyUntilItCommits() {
        ProgressResponse early = new ProgressResponse(null, null);
        ProgressResponse late = new ProgressResponse(null, null);
        late.reached(ProgressResponse.COMMITTING, 0, 0);
        late.reached("updating keys", 0, 1);

        early.cancel();
        late.cancel();

        assertThatExceptionOfType(CancellationException.class)
                .isThrownBy(() -> early.reached(ProgressResponse.COMMITTING, 0, 0));
        assertThatNoException().isThrownBy(() -> late.reached("updating keys", 1, 1));
    }

    @Test
    void aRunWithNoProgressToTellOfItsCancellingIsRefused() {
        call("POST", "site?run=monday", "devices: {}").expect(400);
    }

    private List<Fields> apply(String file) {
        // The description's check would take the lines for one document.
        Answer answer = gateway.call("POST", "site", file, adminToken(), "Accept", "application/x-ndjson");
        assertThat(answer.expect(200).header("Content-Type")).isEqualTo("application/x-ndjson");
        return answer.body().lines().map(Fields::parse).toList();
    }

    private static Fields last(List<Fields> lines, String kind) {
        return lines.get(lines.size() - 1).only(kind).value(kind, Fields::of);
    }

    private static HttpServletResponse hangingUpAfter(String line) {
        StringBuilder written = new StringBuilder();
        ServletOutputStream out = new ServletOutputStream() {
            @Override
            public void write(int next) throws IOException {
                if (written.toString().endsWith(line)) {
                    throw new IOException("broken pipe");
                }
                written.append((char) next);
            }

            @Override
            public boolean isReady() {
                return true;
            }

            @Override
            public void setWriteListener(WriteListener listener) {}
        };
        return (HttpServletResponse) Proxy.newProxyInstance(
                HttpServletResponse.class.getClassLoader(),
                new Class<?>[] {HttpServletResponse.class},
                (proxy, method, arguments) -> method.getName().equals("getOutputStream") ? out : null);
    }
}
