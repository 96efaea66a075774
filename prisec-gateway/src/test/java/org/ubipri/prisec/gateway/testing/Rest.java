package org.ubipri.prisec.gateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.ubipri.prisec.spi.text.Json;

/** Calls a gateway's REST API. A path that does not start with a slash is under {@code /api/v1/}. */
public abstract class Rest {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public abstract String httpUrl();

    public abstract String adminToken();

    /** The body and the token may be null. Headers are names and values in turn. */
    public Answer call(String method, String path, String body, String token, String... headers) {
        return send(method, path, body == null ? null : body.getBytes(UTF_8), token, headers);
    }

    /** As {@link #call(String, String, String, String, String...)}, with any bytes. */
    public Answer send(String method, String path, byte[] body, String token, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        URI.create(httpUrl() + (path.startsWith("/") ? path : "/api/v1/" + path)))
                .timeout(Duration.ofMinutes(1))
                .method(
                        method,
                        body == null
                                ? HttpRequest.BodyPublishers.noBody()
                                : HttpRequest.BodyPublishers.ofByteArray(body));
        if (token != null) {
            request.header("Authorization", "Bearer " + token);
        }
        if (headers.length > 0) {
            request.headers(headers);
        }
        try {
            HttpResponse<String> response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
            return new Answer(response.statusCode(), response.headers(), response.body());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** As admin, whatever comes of it. Single quotes in the body stand for double ones. */
    public Answer call(String method, String path, String body) {
        return call(method, path, body == null ? null : body.replace('\'', '"'), adminToken());
    }

    /** This and the next three call as admin, and fail the test unless the call succeeds. */
    public Answer get(String path) {
        return call("GET", path, null).expectSuccess();
    }

    public Answer put(String path, String body) {
        return call("PUT", path, body).expectSuccess();
    }

    public Answer post(String path, String body) {
        return call("POST", path, body).expectSuccess();
    }

    public Answer delete(String path) {
        return call("DELETE", path, null).expectSuccess();
    }

    public void backUp(Path file) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(httpUrl() + "/api/v1/backups"))
                .header("Authorization", "Bearer " + adminToken())
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
        assertThat(HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofFile(file))
                        .join()
                        .statusCode())
                .isEqualTo(200);
    }

    /** Saves a device with a built-in profile, and returns the text of its credentials file. */
    public String enrol(String device, String profile) {
        put("devices/" + device, "{'profile': '" + profile + "'}");
        return post("devices/" + device + "/credentials", null).body();
    }

    /** As {@link #enrol(String, String)}, and gives the device a level in an environment. */
    public String enrol(String device, String profile, String environment, String level) {
        String credentials = enrol(device, profile);
        setLevel(environment, device, level);
        return credentials;
    }

    public void setLevel(String environment, String device, String level) {
        put("environments/" + environment + "/devices/" + device, "{'level': '" + level + "'}");
    }

    /** Saves a channel that every guest may write and read. */
    public void openChannel(String id, String environment, String topic, String kind) {
        put(
                "channels/" + id,
                "{'environment': '%s', 'topic': '%s', 'kind': '%s', 'write': 'GUEST', 'read': 'GUEST'}"
                        .formatted(environment, topic, kind));
    }

    /** The values on the lines of the gateway's metrics that start so. */
    public DoubleStream metrics(String start) {
        return get("/actuator/prometheus")
                .body()
                .lines()
                .filter(line -> line.startsWith(start))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))));
    }

    /** Makes a token and returns its secret. */
    public String token(String... scopes) {
        return post("tokens", Json.write(Map.of("name", scopes[0], "scopes", List.of(scopes))))
                .text("token");
    }
}
