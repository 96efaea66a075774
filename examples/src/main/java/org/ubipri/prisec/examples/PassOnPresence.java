package org.ubipri.prisec.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;

/**
 * What UbiPri's server does when a user enters or leaves. It needs no PRISEC library, only a token with the scope
 * presence in PRISEC_TOKEN. Takes the gateway's http:// URL, an environment, a user, and UbiPri's level from 1 to 5;
 * without a level, the user has left.
 */
public final class PassOnPresence {
    /** Report a stay again before this runs out. Then a lost exit lets nobody stay for ever. */
    private static final int STAY_SECONDS = 900;

    private PassOnPresence() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        URI stay = URI.create(args[0] + "/api/v1/environments/" + URLEncoder.encode(args[1], UTF_8) + "/users/"
                + URLEncoder.encode(args[2], UTF_8));
        HttpRequest.Builder request = HttpRequest.newBuilder(stay)
                .header("Authorization", "Bearer " + requireNonNull(System.getenv("PRISEC_TOKEN"), "set PRISEC_TOKEN"))
                .timeout(Duration.ofSeconds(10));
        if (args.length > 3) {
            request.PUT(BodyPublishers.ofString(
                    "{\"level\": " + Integer.parseInt(args[3]) + ", \"ttlSeconds\": " + STAY_SECONDS + "}"));
        } else {
            request.DELETE();
        }

        // Both calls can safely be repeated, so a real server tries again after a failure.
        HttpResponse<String> response = HttpClient.newHttpClient().send(request.build(), BodyHandlers.ofString());
        if (response.statusCode() / 100 != 2) {
            throw new IOException(response.body());
        }
        System.out.println(args[2] + (args.length > 3 ? " has entered " : " has left ") + args[1]);
    }
}
