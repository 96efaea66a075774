package org.ubipri.prisec.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.stream.Stream;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Fields;

/** Calls a gateway's REST routes with its first token. */
final class AdminCalls {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final IsolatedGateway gateway;

    AdminCalls(IsolatedGateway gateway) {
        this.gateway = gateway;
    }

    /** Fills each {@code %s} of a route with an id. */
    static String route(String pattern, String... ids) {
        return pattern.formatted(
                Stream.of(ids).map(id -> URLEncoder.encode(id, UTF_8)).toArray());
    }

    /** Returns the response's body, or throws the gateway's own words. */
    String call(String method, String route, byte[] body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(gateway.httpUrl() + "/api/v1/" + route))
                .header("Authorization", "Bearer " + gateway.adminToken())
                .timeout(TIMEOUT)
                .method(method, BodyPublishers.ofByteArray(body))
                .build();
        HttpResponse<String> response = send(request);
        if (response.statusCode() < 300) {
            return response.body();
        }
        String detail = Fields.parse(response.body()).text("detail");
        throw response.statusCode() < 500 ? new InvalidInputException(detail) : new IllegalStateException(detail);
    }

    private HttpResponse<String> send(HttpRequest request) {
        try {
            return http.send(request, BodyHandlers.ofString(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException("no answer from " + gateway, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while calling " + gateway, e);
        }
    }
}
