package org.ubipri.prisec.gateway.remote;

import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpResponse.BodySubscribers;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;
import javax.net.ssl.SSLException;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.internal.Json;
import org.ubipri.prisec.internal.Text;
import org.ubipri.prisec.mqtt.internal.Tls;

/** Calls a gateway's REST API, and turns its problem documents into exceptions. Paths are under {@code /api/v1/}. */
public final class RemoteGateway {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(8);
    private static final Duration ANSWER_TIMEOUT = Duration.ofMinutes(10);

    private final String base;
    private final String token;
    private final Tls tls;
    private final HttpClient http;
    private volatile boolean greeted;

    public RemoteGateway(String url, String token) {
        this(url, token, Tls.PLATFORM);
    }

    public RemoteGateway(String url, String token, Tls tls) {
        this.base = checkUrl(url.strip().replaceFirst("(/api/v1)?/*$", ""));
        this.token = Text.trim(token);
        // The HTTP client's own complaint would quote it.
        if (!this.token.matches("[!-~]+")) {
            throw new InvalidInputException(
                    "the token has a space or another character that no token has; copy it again");
        }
        if (!tls.isPlatform() && !base.matches("(?i)https:.*")) {
            throw new InvalidInputException("a CA is given, but " + base + " is not TLS; write https:// for it");
        }
        this.tls = tls;
        this.http = HttpClient.newBuilder()
                .sslContext(tls.context())
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(CONNECT_TIMEOUT)
                .build();
    }

    public Map<?, ?> get(String path) {
        return call("GET", path, "");
    }

    public Map<?, ?> post(String path, String body) {
        return call("POST", path, body);
    }

    public void put(String path, String body) {
        call("PUT", path, body);
    }

    public void delete(String path) {
        call("DELETE", path, "");
    }

    /** POSTs to a path that answers with a file, and writes that into {@code file}, which must exist. */
    public void download(String path, Path file) {
        HttpResponse<String> response = send(
                request("POST", path, ""),
                head -> head.statusCode() == 200
                        ? BodySubscribers.mapping(BodySubscribers.ofFile(file, StandardOpenOption.WRITE), written -> "")
                        : BodyHandlers.ofString().apply(head));
        if (response.statusCode() != 200) {
            throw problemOf(response);
        }
    }

    private Map<?, ?> call(String method, String path, String body) {
        HttpResponse<String> response = send(request(method, path, body), BodyHandlers.ofString());
        if (response.statusCode() / 100 != 2) {
            throw problemOf(response);
        }
        return response.statusCode() == 204 ? Map.of() : documentOf(response);
    }

    private HttpRequest request(String method, String path, String body) {
        greet();
        return HttpRequest.newBuilder(URI.create(base + "/api/v1/" + path))
                .timeout(ANSWER_TIMEOUT)
                .header("Authorization", "Bearer " + token)
                .method(method, BodyPublishers.ofString(body))
                .build();
    }

    private RuntimeException problemOf(HttpResponse<String> response) {
        Map<?, ?> document = documentOf(response);
        String detail = Text.printable(String.valueOf(document.get("detail")));
        return switch (String.valueOf(document.get("code"))) {
            case "INVALID_INPUT", "TOO_LARGE" -> new InvalidInputException(detail);
            case "NO_SUITE" -> new PrisecException(Reason.NO_SUITE, detail);
            case "UNAUTHORIZED", "FORBIDDEN" -> new PrisecException(Reason.LOGIN_REFUSED, detail);
            case "MISSING_ENTRIES" -> new MissingEntriesException(detail, document);
            case "null" -> notAGateway(response);
            default -> new IllegalStateException("the gateway answered " + response.statusCode() + ": " + detail);
        };
    }

    /** A real call may rightly take minutes, so a port that answers wrongly or never is found out with a light one. */
    private void greet() {
        if (!greeted) {
            HttpResponse<String> response = send(
                    HttpRequest.newBuilder(URI.create(base + "/actuator/health"))
                            .timeout(CONNECT_TIMEOUT)
                            .build(),
                    BodyHandlers.ofString());
            if (response.statusCode() == 400 && response.body().matches("(?s).*(TLS|HTTPS).*")) {
                throw new PrisecException(Reason.UNREACHABLE, base + " speaks TLS; write https:// for it");
            }
            greeted = true;
        }
    }

    private HttpResponse<String> send(HttpRequest request, HttpResponse.BodyHandler<String> body) {
        try {
            return http.send(request, body);
        } catch (ConnectException | HttpConnectTimeoutException e) {
            throw new PrisecException(
                    Reason.UNREACHABLE, "nothing answers at " + base + "; check the URL and that the gateway runs", e);
        } catch (SSLException e) {
            throw new PrisecException(Reason.UNREACHABLE, "cannot connect to " + base + ": " + tls.explain(e), e);
        } catch (IOException e) {
            throw new PrisecException(
                    greeted ? Reason.OUTCOME_UNKNOWN : Reason.UNREACHABLE,
                    base + " gave no HTTP answer; check that this is the gateway's REST port, and that it still runs",
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PrisecException(Reason.OUTCOME_UNKNOWN, "the wait for the gateway was interrupted", e);
        }
    }

    private Map<?, ?> documentOf(HttpResponse<String> response) {
        boolean json = response.headers().firstValue("Content-Type").orElse("").contains("json");
        if (json && response.body().startsWith("{") && Json.parse(response.body()) instanceof Map<?, ?> document) {
            return document;
        }
        throw notAGateway(response);
    }

    private PrisecException notAGateway(HttpResponse<String> response) {
        return new PrisecException(
                Reason.UNREACHABLE,
                base + " answered " + response.statusCode() + ", but not as a PRISEC gateway does; check the URL");
    }

    /** The error leaves the URL out, because people put passwords in URLs. */
    private static String checkUrl(String url) {
        InvalidInputException wrong = new InvalidInputException(
                "--url", "expected the gateway's REST address with no login or query, such as http://127.0.0.1:8080");
        try {
            URI parts = new URI(url);
            if (!url.matches("(?i)https?://[^@?#]+") || parts.getHost() == null || parts.getPort() > 65_535) {
                throw wrong;
            }
            return url;
        } catch (URISyntaxException e) {
            throw wrong;
        }
    }
}
