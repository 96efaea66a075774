package org.ubipri.prisec.cli.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CancellationException;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.ConnectTimeoutException;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.HttpClientResponseHandler;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.util.Timeout;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.spi.site.ProgressListener;
import org.ubipri.prisec.mqtt.spi.tls.Tls;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Text;

/** Calls a gateway's REST API, and turns its problem documents into exceptions. Paths are under {@code /api/v1/}. */
public final class RemoteGateway {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(8);
    private static final Duration ANSWER_TIMEOUT = Duration.ofMinutes(10);

    private static final String JSON_LINES = "application/x-ndjson";

    private final RestUrl base;
    private final String token;
    private final Tls tls;
    private final CloseableHttpClient http;
    private volatile boolean reached;

    private record Answer(int status, boolean json, String body) {}

    /** A site file was refused, since it lacks entries that it had before. */
    static final class MissingEntriesException extends IllegalStateException {
        /** Its field {@code missing} lists them all. */
        final transient Fields problem;

        MissingEntriesException(String detail, Fields problem) {
            super(detail);
            this.problem = problem;
        }
    }

    public RemoteGateway(String url, String token, Tls tls) {
        this.base = RestUrl.parse(url);
        this.token = Text.trim(token);
        // The HTTP client's own complaint would quote it.
        if (!this.token.matches("[!-~]+")) {
            throw new InvalidInputException(
                    "the token has a space or another character that no token has; copy it again");
        }
        if (!tls.isPlatform() && !base.isTls()) {
            throw new InvalidInputException("a CA is given, but " + base + " is not TLS; write https:// for it");
        }
        this.tls = tls;
        this.http = RestClients.of(base, tls, CONNECT_TIMEOUT);
    }

    public Map<?, ?> get(String path) {
        return call("GET", path, "");
    }

    public Map<?, ?> post(String path, String body) {
        return call("POST", path, body);
    }

    /** As {@link #post}, for a route that can report its progress. It may take any time while it does. */
    Map<?, ?> post(String path, String body, ProgressListener progress) {
        ClassicHttpRequest request = request("POST", path, body);
        request.setHeader("Accept", JSON_LINES + ", application/json");
        Answer answer = send(request, ANSWER_TIMEOUT, response -> readLines(response, progress));
        if (answer.status() / 100 != 2) {
            throw problemOf(answer);
        }
        Map<?, ?> last = documentOf(answer);
        if (last.get("problem") instanceof Map<?, ?> problem) {
            throw problemOf((int) Fields.of(problem).number("status", 400, 599), problem);
        }
        if (last.containsKey("cancelled")) {
            throw new CancellationException("cancelled; nothing was saved");
        }
        return last.get("result") instanceof Map<?, ?> result ? result : last;
    }

    public void put(String path, String body) {
        call("PUT", path, body);
    }

    public void delete(String path) {
        call("DELETE", path, "");
    }

    /** POSTs to a path that answers with a file, and writes that into {@code file}, which must exist. */
    void download(String path, Path file) {
        Answer answer = send(request("POST", path, ""), ANSWER_TIMEOUT, response -> {
            if (response.getCode() != 200) {
                return read(response);
            }
            try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.WRITE)) {
                response.getEntity().writeTo(out);
            }
            return new Answer(200, false, "");
        });
        if (answer.status() != 200) {
            throw problemOf(answer);
        }
    }

    private Map<?, ?> call(String method, String path, String body) {
        Answer answer = send(request(method, path, body), ANSWER_TIMEOUT, RemoteGateway::read);
        if (answer.status() / 100 != 2) {
            throw problemOf(answer);
        }
        return answer.status() == 204 ? Map.of() : documentOf(answer);
    }

    private ClassicHttpRequest request(String method, String path, String body) {
        checkReachable();
        ClassicHttpRequest request =
                new BasicClassicHttpRequest(method, base.host(), base.prefix() + "/api/v1/" + path);
        request.setHeader("Authorization", "Bearer " + token);
        if (!body.isEmpty()) {
            request.setEntity(new ByteArrayEntity(body.getBytes(UTF_8), null));
        }
        return request;
    }

    private RuntimeException problemOf(Answer answer) {
        return problemOf(answer.status(), documentOf(answer));
    }

    private RuntimeException problemOf(int status, Map<?, ?> document) {
        String detail = Text.printable(String.valueOf(document.get("detail")));
        return switch (String.valueOf(document.get("code"))) {
            case "INVALID_INPUT", "TOO_LARGE" -> new InvalidInputException(detail);
            case "NO_SUITE" -> new PrisecException(Reason.NO_SUITE, detail);
            case "UNAUTHORIZED", "FORBIDDEN" -> new PrisecException(Reason.LOGIN_REFUSED, detail);
            case "MISSING_ENTRIES" -> new MissingEntriesException(detail, Fields.of(document));
            case "null" -> notAGateway(status);
            default -> new IllegalStateException("the gateway answered " + status + ": " + detail);
        };
    }

    /** A real call may rightly take minutes, so a port that answers wrongly or never is found out with a light one. */
    private void checkReachable() {
        if (!reached) {
            Answer answer = send(
                    new BasicClassicHttpRequest("GET", base.host(), base.prefix() + "/actuator/health"),
                    CONNECT_TIMEOUT,
                    RemoteGateway::read);
            if (answer.status() == 400 && answer.body().matches("(?s).*(TLS|HTTPS).*")) {
                throw new PrisecException(Reason.UNREACHABLE, base + " speaks TLS; write https:// for it");
            }
            reached = true;
        }
    }

    private Answer send(ClassicHttpRequest request, Duration timeout, HttpClientResponseHandler<Answer> reader) {
        HttpClientContext context = HttpClientContext.create();
        context.setRequestConfig(RequestConfig.custom()
                .setResponseTimeout(Timeout.of(timeout))
                .setAuthenticationEnabled(false)
                .setProtocolUpgradeEnabled(false)
                .build());
        try {
            return http.execute(base.host(), request, context, reader);
        } catch (UnknownHostException e) {
            throw new PrisecException(
                    Reason.UNREACHABLE,
                    "the host " + Text.quote(base.host().getHostName())
                            + " is unknown; check its spelling and the network",
                    e);
        } catch (ConnectException | NoRouteToHostException | ConnectTimeoutException e) {
            throw new PrisecException(
                    Reason.UNREACHABLE, "nothing answers at " + base + "; check the URL and that the gateway runs", e);
        } catch (SSLException e) {
            throw new PrisecException(Reason.UNREACHABLE, "cannot connect to " + base + ": " + tls.explain(e), e);
        } catch (IOException e) {
            throw new PrisecException(
                    reached ? Reason.OUTCOME_UNKNOWN : Reason.UNREACHABLE,
                    base + " gave no HTTP answer; check that this is the gateway's REST port, and that it still runs",
                    e);
        }
    }

    private static Answer read(ClassicHttpResponse response) throws IOException {
        HttpEntity body = response.getEntity();
        return body == null
                ? new Answer(response.getCode(), false, "")
                : new Answer(
                        response.getCode(),
                        String.valueOf(body.getContentType()).contains("json"),
                        new String(body.getContent().readAllBytes(), UTF_8));
    }

    /** The answer's body is the first line that is no progress. */
    private static Answer readLines(ClassicHttpResponse response, ProgressListener progress) throws IOException {
        HttpEntity body = response.getEntity();
        if (body == null || !String.valueOf(body.getContentType()).startsWith(JSON_LINES)) {
            return read(response);
        }
        BufferedReader lines = new BufferedReader(new InputStreamReader(body.getContent(), UTF_8));
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            if (!line.startsWith("{\"progress\"")) {
                return new Answer(response.getCode(), true, line);
            }
            Fields reached = Fields.parse(line).value("progress", Fields::of);
            progress.reached(reached.text("step"), (int) reached.number("done", 0, Integer.MAX_VALUE), (int)
                    reached.number("total", 0, Integer.MAX_VALUE));
        }
        throw new EOFException("the answer ended before its result");
    }

    private Map<?, ?> documentOf(Answer answer) {
        if (answer.json() && answer.body().startsWith("{") && Json.parse(answer.body()) instanceof Map<?, ?> document) {
            return document;
        }
        throw notAGateway(answer.status());
    }

    private PrisecException notAGateway(int status) {
        return new PrisecException(
                Reason.UNREACHABLE, base + " answered " + status + ", but not as a PRISEC gateway does; check the URL");
    }
}
