package org.ubipri.prisec.cli.limits;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cli.testing.ServeProcess;
import org.ubipri.prisec.gateway.documents.Base64Text;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.RawHttp;
import org.ubipri.prisec.gateway.web.limits.TokenConcurrency;

/** The limits of HTTP, on a gateway with a heap of 256 MiB that ends at its first OutOfMemoryError. */
class SmallHeapIT {
    private static final int MIB = 1 << 20;
    private static final String PLACE = "{\"type\": \"PRIVATE\"}";
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static ServeProcess gateway;

    @BeforeAll
    static void start(@TempDir Path home) throws IOException {
        gateway = new ServeProcess(home, Map.of("JAVA_TOOL_OPTIONS", "-Xmx256m -XX:+ExitOnOutOfMemoryError"));
        gateway.put("environments/home", PLACE);
        gateway.openChannel("all", "home", "home/#", "state");
        gateway.enrol("server", "x86-64-server", "home", "ADMIN");
    }

    @AfterEach
    void isWellAndHasLoggedNothing() throws IOException {
        assertThat(gateway.log().lines()).allMatch(line -> line.startsWith("Picked up"));
        gateway.get("/actuator/health");
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @Test
    void takesABodyOf24MiBAndNoMoreWhetherOrNotItsLengthIsStated() throws Exception {
        byte[] most = padded(PLACE, 24 * MIB).getBytes(UTF_8);
        byte[] more = padded(PLACE, 24 * MIB + 1).getBytes(UTF_8);

        gateway.send("PUT", "environments/home", most, gateway.adminToken()).expect(200);
        putChunked(most).expect(200);
        putChunked(padded(PLACE, MIB).getBytes(UTF_16)).expect(200);

        assertRefused(gateway.send("PUT", "environments/home", more, gateway.adminToken()), 413, "limits.rest-body");
        assertRefused(putChunked(more), 413, "limits.rest-body");
        try (RawHttp wire = new RawHttp(gateway)) {
            wire.send(RawHttp.head(
                    "PUT /api/v1/environments/home",
                    "Authorization: Bearer " + gateway.adminToken(),
                    "Content-Length: 9000000000",
                    "Expect: 100-continue"));
            assertThat(wire.answer()).startsWith("HTTP/1.1 413").contains("limits.rest-body");
        }
    }

    @Test
    void sealsAndOpensAPayloadOf16MiBAndNoMore() {
        String payload = randomBase64(16 * MIB);

        String envelope = seal(item("payload", payload)).expect(200).text("envelope");
        String opened = open(item("envelope", envelope)).expect(200).text("payload");

        assertThat(opened.equals(payload)).isTrue();
        assertRefused(seal(item("payload", randomBase64(16 * MIB + 1))), 413, "limit");
        assertRefused(seal(item("payload", payload + "\\u20ac")), 400, "base64");
    }

    @Test
    void takesManyLargeBodiesAtOnce() {
        byte[] payload = item("payload", randomBase64(16 * MIB)).getBytes(UTF_8);
        byte[] values = ("{\"x\": [" + "{},".repeat(140_000) + "{}]}").getBytes(UTF_8);
        List<CompletableFuture<Integer>> seals = new ArrayList<>();
        List<CompletableFuture<Integer>> trees = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            String token = gateway.token("device:server");
            seals.add(untilTaken(() -> gateway.send("POST", "devices/server/seal", payload, token)));
            for (int j = 0; j < 4; j++) {
                trees.add(untilTaken(() -> gateway.send("POST", "devices/server/seal", values, token)));
            }
        }

        assertThat(seals).map(CompletableFuture::join).containsOnly(200);
        assertThat(trees).map(CompletableFuture::join).containsOnly(400);
    }

    @Test
    void takesABatchOf1000AndNoMore() {
        String item = item("payload", randomBase64(18_000));

        List<?> sealed = (List<?>)
                seal(batch(Collections.nCopies(1000, item))).expect(200).at("items");
        Answer opened = open(batch(sealed.stream()
                .map(result -> item("envelope", (String) ((Map<?, ?>) result).get("envelope")))
                .toList()));

        assertThat(item("payload", opened.expect(200).text("items.999.payload")))
                .isEqualTo(item);
        assertRefused(seal(batch(Collections.nCopies(1001, item("payload", "")))), 413, "1000 items");
    }

    @Test
    void refusesWhatWouldGrowFarBeyondItsText() {
        String tiny = "{\"x\": [" + "{},".repeat(5_000_000) + "{}]}";
        assertRefused(seal(tiny), 413, "heap of");
        assertRefused(apply(tiny), 413, "heap of");
        assertRefused(apply("devices:\n" + "- a\n".repeat(4_000_000)), 413, "heap of");
        assertRefused(importSheet("site?dryRun=true", "id,profile\n" + "a\n".repeat(8_000_000)), 413, "heap of");
        assertRefused(
                importSheet("site?dryRun=true", lines("id,profile\n", 100_000, i -> "d" + i + ",esp32\n")),
                413,
                "100000 entries");
        String many = lines("id,profile\n", 20_000, i -> "d" + i + ",esp32\n");
        assertRefused(importSheet("site?credentials=true", many), 413, "20000 entries");

        assertRefused(seal("{\"" + "\u007f".repeat(20 * MIB) + "\": 1}"), 413, "65536 characters");
        assertRefused(apply("policy: " + "a".repeat(15 * MIB)), 413, "65536 characters");
        assertRefused(
                seal("{\"topic\": \"a\", \"payload\": \"\", \"retained\": " + item("payload", "a".repeat(23 * MIB))
                        + "}"),
                400,
                "true or false");

        String aliases =
                lines("a0: &a0 [x]\n", 9, i -> "a%d: &a%1$d [%s]\n".formatted(i + 1, ("*a" + i + ",").repeat(9)));
        assertRefused(apply(aliases), 400, "aliases unfold");
        assertRefused(apply(aliases + ("#".repeat(99) + "\n").repeat(150_000)), 413, "heap of");
    }

    @Test
    void parsesTheLongestFileWithTheMostValues() {
        for (String item : List.of("- a", "- {}", "- []")) {
            String line = item + " # " + "\u20ac".repeat(2) + "x".repeat(39) + "\n";
            assertRefused(apply("x:\n" + line.repeat(300_000)), 400, "unknown field");
        }
    }

    @Test
    void importsAFileOf16MiBAndNoMore() {
        String note = "  # " + "a note ".repeat(1150) + "\n";
        String site = lines("devices:\n", 2000, i -> note + "  d" + i + ": {profile: esp32}\n");
        String most = site + "\n".repeat(100) + ("#".repeat(99) + "\n").repeat((16 * MIB - site.length()) / 100 - 1);
        most = padded(most, 16 * MIB);

        assertThat((List<?>) apply(most).expect(200).at("changes")).hasSize(2000);
        assertRefused(apply(most + "\n"), 413, "limits.imported-file");
        assertRefused(gateway.call("PUT", "profiles/esp32/evidence", most + "\n"), 413, "limits.imported-file");
    }

    @Test
    void exportsALargeSiteToManyWhoAreSlowToRead() throws IOException {
        String topic = "t".repeat(1000);
        String devices = lines("id,profile,reportTopic\n", 6000, i -> "e" + i + ",esp32," + topic + "\n");
        importSheet("site", devices).expect(200);
        List<RawHttp> wires = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            String request = RawHttp.head("GET /api/v1/site", "Authorization: Bearer " + gateway.token("read"));
            for (int j = 0; j < TokenConcurrency.AT_ONCE; j++) {
                wires.add(new RawHttp(gateway).send(request));
            }
        }
        // It takes its turn in the store behind every export that was let in.
        gateway.get("policy");

        List<CompletableFuture<String>> statuses = wires.stream()
                .map(wire -> CompletableFuture.supplyAsync(() -> lastStatusOf(wire), task -> new Thread(task).start()))
                .toList();

        assertThat(statuses).map(CompletableFuture::join).contains("200").isSubsetOf("200", "429");
        assertThat((Map<?, ?>) gateway.get("site").at("devices")).hasSize(6001);
    }

    @Test
    void reads64LevelsAndNoMore() {
        IntFunction<String> lists = levels -> "[".repeat(levels - 1) + "]".repeat(levels - 1);

        assertRefused(seal("{\"x\": " + lists.apply(64) + "}"), 400, "unknown field");
        assertRefused(seal("{\"x\": " + lists.apply(65) + "}"), 400, "64 levels");
        assertRefused(apply("x: " + lists.apply(64)), 400, "unknown field");
        assertRefused(apply("x: " + lists.apply(65)), 400, "64 levels");
    }

    @Test
    void idleAndHalfSentRequestsDoNotFillTheHeap() throws IOException {
        int cutBefore = RawHttp.metric(gateway, "prisec_rest_connections_cut_total");
        List<RawHttp> wires = new ArrayList<>();
        try {
            for (int i = 0; i < 3000; i++) {
                wires.add(new RawHttp(gateway).send(i % 10 == 0 ? "" : "GET / HTTP/1.1\r\nX: " + "x".repeat(7000)));
            }
            // Connections are accepted in order, so this answer comes after all the others have been.
            wires.add(new RawHttp(gateway).send(RawHttp.head("GET /actuator/health")));
            assertThat(wires.get(3000).answer()).startsWith("HTTP/1.1 200");

            assertThat(RawHttp.metric(gateway, "prisec_rest_connections_cut_total") - cutBefore)
                    .isGreaterThanOrEqualTo(3000 - 256);
        } finally {
            for (RawHttp wire : wires) {
                wire.close();
            }
        }
    }

    @Test
    void strangersLeaveNoTraceButACountAndTheirFailedLogins() throws IOException {
        List<String> refused = List.of(
                RawHttp.head("GET /api/v1/devices"),
                RawHttp.head("GET /api/v1/devices", "Authorization: Bearer wrong"),
                RawHttp.head("GET /api/v1/devices", "Authorization: Bearer prisec_" + "0".repeat(64)),
                RawHttp.head("GET /api/v1/devices", "X: " + "x".repeat(9000)),
                RawHttp.head("GET /api/v1/devices/%zz"),
                RawHttp.head("GET /api/v1/devices/%ff"),
                RawHttp.head("GET /api/v1/devices/a;b=%zz"),
                RawHttp.head("GET /api/v1/devices;%"),
                RawHttp.head("GET /api/v1/devices/a%00"),
                RawHttp.head("GET /../../x"),
                RawHttp.head("GET /console/{x}"),
                RawHttp.head("GET /WEB-INF/x"),
                RawHttp.head("BREW /actuator/health"),
                RawHttp.head("TRACE /"),
                RawHttp.head("CONNECT gateway:1"),
                RawHttp.head("G\u0000T /"),
                RawHttp.head("GET /", "Host: twice"),
                RawHttp.head("GET /", "Expect: more"),
                RawHttp.head("POST /api/v1/site", "Content-Length: -1"),
                RawHttp.head("POST /api/v1/site", "Transfer-Encoding: zip"),
                RawHttp.head("POST /api/v1/site", "Transfer-Encoding: chunked") + "zz\r\n",
                RawHttp.head("POST /api/v1/site", "Content-Type: multipart/form-data; charset=none"),
                RawHttp.head("POST /nothing?a=%zz", "Content-Type: a", "Accept: /;q=x"),
                "GET / HTTP/9.9\r\n\r\n",
                "\u0016\u0003\u0001\u0002\u0000\r\n\r\n");
        List<String> odd = List.of(
                RawHttp.head("GET /actuator/health?%zz=%", "Accept: ;;", "Cookie: \"=;\u00ff", "Accept-Language: ;q=x"),
                RawHttp.head("GET /actuator/health", "Content-Type: text/plain;charset=\u00ff", "Range: bytes=x"),
                RawHttp.head("GET /", "If-None-Match: \"", "If-Modified-Since: x", "If-Match: ,"),
                RawHttp.head("GET /actuator/health", "Origin: http://[:x"),
                RawHttp.head("GET /actuator/health", "Origin: http://a:99999999999"),
                RawHttp.head("OPTIONS /api/v1/site", "Origin: ::", "Access-Control-Request-Method: ?"),
                RawHttp.head("OPTIONS /api/v1/site", "Origin: http://a", "Access-Control-Request-Method: GET"),
                RawHttp.head("OPTIONS *"),
                RawHttp.head(
                        "OPTIONS /api/v1/site",
                        "Origin: http://[:x",
                        "Access-Control-Request-Method: GET",
                        "Authorization: Bearer " + gateway.adminToken()),
                RawHttp.head("HEAD /v3/api-docs", "Connection: close"),
                RawHttp.head("GET /", "Connection: upgrade", "Upgrade: websocket"),
                "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
        Object lastEvent = gateway.get("events?limit=1").at("items.0.id");
        int before = RawHttp.metric(gateway, "prisec_rest_refused_total");

        for (String request : refused) {
            assertThat(answerTo(request)).as(request).matches("(?s)HTTP/1.1 (4..|501|505) .*problem\\+json.*");
        }
        assertThat(RawHttp.metric(gateway, "prisec_rest_refused_total") - before)
                .isEqualTo(refused.size());
        for (String request : odd) {
            assertThat(answerTo(request)).as(request).doesNotStartWith("HTTP/1.1 500");
        }
        assertThat(codesAfter(lastEvent)).containsOnly("LOGIN_FAILED");
        assertThat(gateway.get("/actuator/prometheus").body()).doesNotContain("BREW", "/nothing");
    }

    private static List<String> codesAfter(Object event) {
        Answer newestFirst = gateway.get("events?limit=100");
        return newestFirst.each("code").subList(0, newestFirst.each("id").indexOf(event.toString()));
    }

    private static String answerTo(String request) throws IOException {
        try (RawHttp wire = new RawHttp(gateway)) {
            return wire.send(request).answer();
        }
    }

    private static String lastStatusOf(RawHttp wire) {
        try (wire) {
            return wire.answer().split(" ", 3)[1];
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void assertRefused(Answer answer, int status, String words) {
        assertThat(answer.expect(status).text("detail")).contains(words);
    }

    /** On a slow machine a call may be told to come again. */
    private static CompletableFuture<Integer> untilTaken(Supplier<Answer> call) {
        return CompletableFuture.supplyAsync(
                () -> {
                    int status = 429;
                    while (status == 429) {
                        status = call.get().status();
                    }
                    return status;
                },
                task -> new Thread(task).start());
    }

    private static Answer putChunked(byte[] body) throws IOException, InterruptedException {
        HttpResponse<String> response = HTTP.send(
                HttpRequest.newBuilder(URI.create(gateway.httpUrl() + "/api/v1/environments/home"))
                        .header("Authorization", "Bearer " + gateway.adminToken())
                        .PUT(BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body)))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        return new Answer(response.statusCode(), response.headers(), response.body());
    }

    private static Answer seal(String body) {
        return gateway.call("POST", "devices/server/seal", body);
    }

    private static Answer open(String body) {
        return gateway.call("POST", "devices/server/open", body);
    }

    private static Answer apply(String file) {
        return gateway.call("POST", "site?dryRun=true", file);
    }

    private static Answer importSheet(String path, String csv) {
        return gateway.call("POST", path, csv, gateway.adminToken(), "Content-Type", "text/csv");
    }

    private static String item(String field, String base64) {
        return "{\"topic\": \"home/a\", \"" + field + "\": \"" + base64 + "\"}";
    }

    private static String batch(List<String> items) {
        return "{\"items\": [" + String.join(",", items) + "]}";
    }

    private static String lines(String first, int count, IntFunction<String> line) {
        return IntStream.range(0, count).mapToObj(line).collect(Collectors.joining("", first, ""));
    }

    private static String padded(String text, int length) {
        return text + " ".repeat(length - text.length());
    }

    private static String randomBase64(int length) {
        byte[] bytes = new byte[length];
        new Random(1).nextBytes(bytes);
        return Base64Text.encode(bytes);
    }
}
