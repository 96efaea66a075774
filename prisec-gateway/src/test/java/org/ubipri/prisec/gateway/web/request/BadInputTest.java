package org.ubipri.prisec.gateway.web.request;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;

class BadInputTest extends OnGateway {
    @Override
    protected Map<String, String> properties() {
        return Map.of(
                "prisec.limits.rest-body", "64KB", "prisec.limits.imported-file", "2KB", "prisec.limits.nesting", "8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            PUT  | environments/x          | {}                                       | type             | required
            PUT  | environments/x          | {'type': 'PRIVAT'}                       | type             | did you mean PRIVATE
            PUT  | environments/x          | {'tpye': 'PRIVATE'}                      | tpye             | did you mean type
            PUT  | environments/x          | {'type': ['PRIVATE']}                    | type             | expected text
            PUT  | environments/x          | {'type': 'PUBLIC', 'type': 'PRIVATE'}    | type             | twice
            PUT  | environments/x          | {'type': 'PUBLIC', 'id': 'y'}            | id               | differs
            PUT  | environments/x?dryRun=1 | {'type': 'PUBLIC'}                       | dryRun           | no query
            PUT  | environments/a%20b      | {'type': 'PUBLIC'}                       | id               | not an id
            PUT  | environments/x          | {'type': 'PUBLIC',}                      |                  | line 1
            PUT  | environments/x          | {'type': 'PUBLIC'} {}                    |                  | not valid JSON
            PUT  | environments/x          | type=PUBLIC                              |                  | not valid JSON
            PUT  | environments/x          | []                                       |                  | expected an object
            PUT  | environments/x          |                                          |                  | found nothing
            PUT  | environments/x;y        | {'type': 'PUBLIC'}                       |                  | semicolon
            PUT  | environments/x%2Fy      | {'type': 'PUBLIC'}                       |                  | percent-encoded
            PUT  | environments/home/users/u | {'level': 6}                           | level            | unknown
            PUT  | environments/home/users/u | {'level': 2, 'ttlSeconds': 0}          | ttlSeconds       | from 1
            PUT  | environments/home/users/u | {'level': 2, 'ttlSeconds': 1e999999999} | ttlSeconds      | whole number
            PUT  | devices/x               | {'profile': 'esp23'}                     | profile          | esp32
            PUT  | devices/x | {'profile': {'architecture': 'avr', 'aesInstructions': false, 'ramBytes': -1}} | profile.ramBytes | expected
            PUT  | devices/x | {'profile': 'esp32', 'suites': ['AES-128-GCM', 'DES']} | suites[1]        | DES
            PUT  | channels/x | {'environment': 'hom', 'topic': 'a', 'kind': 'state', 'write': 2, 'read': 2}        | environment | create it
            PUT  | channels/x | {'environment': 'home', 'topic': 'a/#/b', 'kind': 'state', 'write': 2, 'read': 2}   | topic       | #
            PUT  | channels/x | {'environment': 'home', 'topic': 'prisec/x', 'kind': 'state', 'write': 2, 'read': 2} | topic      | prisec
            PUT  | policy     | {'minimum': {'PRIVATE': {'GUEST': {'keyBits': 64}}}}  | minimum.PRIVATE.GUEST.keyBits | 128
            POST | tokens                  | {'name': 'x', 'scopes': ['raed']}        | scopes[0]        | did you mean read
            POST | tokens                  | {'name': 'x', 'scopes': []}              | scopes           | such as read
            POST | selections | {'profile': 'esp32', 'level': 2, 'environment': 2, 'battery': 101} | battery | 0 to 100
            GET  | devices?limit=0         |                                          | limit            | 1 to 1000
            GET  | events?devcie=x         |                                          | devcie           | did you mean device
            GET  | events?since=yesterday  |                                          | since            | such as
            GET  | events?actor=a%00       |                                          |                  | NUL
            GET  | keys/first              |                                          | id               | whole number
            GET  | devices/x/access        |                                          | topic            | required
            """)
    void namesTheFieldAndChangesNothing(String method, String path, String body, String field, String words) {
        String lastEvent = get("events?limit=1").body();

        Answer problem = call(method, path, body).expect(400);

        assertThat(problem.text("code")).isEqualTo("INVALID_INPUT");
        assertThat(problem.text("field")).isEqualTo(field);
        assertThat(problem.text("detail")).contains(words);
        assertThat(get("events?limit=1").body()).isEqualTo(lastEvent);
    }

    @Test
    void refusesWhatIsPastALimitAndNamesIt() {
        assertThat(call("PUT", "environments/x", " ".repeat(65_537)).expect(413).text("detail"))
                .contains("65536", "prisec.limits.rest-body");
        assertThat(call("PUT", "environments/x", "[".repeat(60_000)).expect(400).text("detail"))
                .contains("64 levels");
        assertThat(call("POST", "site", " ".repeat(2049)).expect(413).text("detail"))
                .contains("2048", "prisec.limits.imported-file");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {"selections | {'x': %s}", "reports | {'x': %s}", "site | {'x': %s}", "site | x: %s"})
    void holdsEveryDocumentToALoweredNesting(String route, String form) {
        assertThat(call("POST", route, form.formatted("[[[[[[[]]]]]]]")).text("detail"))
                .doesNotContain("nested");
        assertThat(call("POST", route, form.formatted("[[[[[[[[]]]]]]]]"))
                        .expect(400)
                        .text("detail"))
                .contains("8 levels", "prisec.limits.nesting");
    }

    @Test
    void answersAWrongRouteOrMethodWithAProblem() {
        assertThat(call("GET", "device", null).expect(404).text("detail")).contains("openapi.json");
        assertThat(call("POST", "environments/x", "{}").expect(405).header("Allow"))
                .contains("PUT");
        call("GET", "/nothing", null, null).expect(404);
    }

    @Test
    void readsABodyAsPeopleSendIt() {
        String body = "\uFEFF{\r\n \"Type\": \" restrict \"\r\n}\r\n";

        // curl -d calls it a form, and a browser asks for HTML.
        Answer saved = call(
                "PUT",
                "environments/lab",
                body,
                adminToken(),
                "Content-Type",
                "application/x-www-form-urlencoded",
                "Accept",
                "text/html");

        assertThat(saved.expect(201).text("type")).isEqualTo("RESTRICTED");
        assertThat(put("environments/lab/users/u", "{'level': 'Administrative'}")
                        .text("level"))
                .isEqualTo("ADMIN");
        assertThat(put("environments/lab/users/u", "{'level': 3}").text("level"))
                .isEqualTo("BASIC");
    }

    @Test
    void refusesWhatDoesNotFitTheSite() {
        openChannel("wide", "home", "home/#", "events");
        String narrow = "{'environment': 'home', 'topic': 'home/a', 'kind': 'state', 'write': 2, 'read': 2}";

        assertThat(call("PUT", "channels/narrow", narrow).expect(409).text("code"))
                .isEqualTo("OVERLAP");
        assertThat(call("DELETE", "environments/home", null).expect(409).text("code"))
                .isEqualTo("IN_USE");
        call("DELETE", "environments/hoem/users/u", null).expect(404);
        call("DELETE", "devices/nobody/credentials", null).expect(404);
        call("PUT", "environments/home/devices/nobody", "{'level': 2}").expect(404);
    }
}
