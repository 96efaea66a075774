package org.ubipri.prisec.gateway.web.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.Gateway;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.Description.Operation;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.gateway.web.Problem;

/** Holds the hand-written description to the gateway. A new route needs an entry there, with an example if it has a body. */
class OpenApiTest extends OnGateway {
    private static final String UNKNOWN = "zzzzzzzzzzzzzzzz";
    private static final Pattern CHOICE = Pattern.compile("\\{\\w+:([\\w|]+)}");

    @Test
    void listsExactlyTheRoutesThatControllersHave() throws Exception {
        var scanner = new ClassPathScanningCandidateComponentProvider(false);
        scanner.addIncludeFilter(new AnnotationTypeFilter(RestController.class));
        // Actuator's routes have no controller.
        List<String> routes = new ArrayList<>(Stream.of("health", "health/liveness", "health/readiness", "prometheus")
                .map(path -> "GET /actuator/" + path)
                .toList());
        for (BeanDefinition found : scanner.findCandidateComponents(Gateway.class.getPackageName())) {
            Class<?> controller = Class.forName(found.getBeanClassName());
            RequestMapping base = AnnotatedElementUtils.findMergedAnnotation(controller, RequestMapping.class);
            for (Method method : controller.getDeclaredMethods()) {
                RequestMapping route = AnnotatedElementUtils.findMergedAnnotation(method, RequestMapping.class);
                if (route != null) {
                    Stream.of(route.path().length == 0 ? new String[] {""} : route.path())
                            .map(path -> route.method()[0] + " " + (base == null ? "" : base.path()[0]) + path)
                            .flatMap(OpenApiTest::eachChoice)
                            .forEach(routes::add);
                }
            }
        }

        assertThat(description.operations().stream().map(operation -> shape(operation.toString())))
                .containsExactlyInAnyOrderElementsOf(
                        routes.stream().map(OpenApiTest::shape).toList());
        assertThat(description.operations())
                .extracting(operation -> operation.node().get("operationId").asText())
                .doesNotHaveDuplicates();
    }

    @Test
    void everyOperationWorksWithItsExamples() {
        put("devices/phone", "{'profile': 'redmi-note-3', 'owner': 'ana'}");
        each("PUT")
                .forEach(operation ->
                        callExample(operation, urlOf(operation), adminToken()).expectSuccess());
        post("devices/phone/oscore", null);
        PrisecClient phone = connect(post("devices/phone/credentials", null).body());
        exchange(phone, phone, "home/phone/temperature", "21.5");
        phone.publishRetained("home/phone/temperature", new byte[1]);
        // Its session for this run is the one to list.
        phone.subscribe("home/phone/temperature", message -> {});
        post("devices/phone/enrolment", null);
        String token = post("tokens", "{'name': 'spare', 'scopes': ['read']}").text("id");
        List<Operation> deletions = new ArrayList<>(each("DELETE").toList());
        Collections.reverse(deletions);

        Stream.of(each("GET"), each("POST"), deletions.stream())
                .flatMap(operations -> operations)
                .forEach(operation -> {
                    String url = urlOf(operation).replaceFirst("tokens/\\w+", "tokens/" + token);
                    Answer answer = callExample(operation, url, adminToken()).expectSuccess();
                    if (answer.body().startsWith("{\"items\":")) {
                        assertThat(answer.at("items.0"))
                                .as("an item of %s", operation)
                                .isNotNull();
                    }
                });
    }

    @Test
    void eachOperationIsOpenToJustTheScopesThatItLists() {
        Map<String, String> tokens = new HashMap<>();
        Stream.of("read", "presence", "enrol", "metrics", "reports").forEach(scope -> tokens.put(scope, token(scope)));
        tokens.put("device:ID", token("device:absent"));
        tokens.put("another device's", token("device:other"));

        for (Operation operation : description.operations()) {
            // With nothing to act on and no body, a call that is let in changes nothing.
            String url = operation.path().replaceAll("\\{\\w+}", "absent");
            boolean open = operation.scopes().isEmpty();
            boolean anyToken = operation.scopes().contains("");
            assertThat(call(operation.method(), url, null, null).status() == 401)
                    .as("%s wants a token", operation)
                    .isEqualTo(!open);
            tokens.forEach((scope, token) -> assertThat(
                            call(operation.method(), url, null, token).status() != 403)
                    .as("%s lets %s in", operation, scope)
                    .isEqualTo(open || anyToken || operation.scopes().contains(scope)));
        }
    }

    @Test
    void listsTheFieldsThatEachBodyTakes() {
        for (Operation operation : description.operations()) {
            operation.body().filter(body -> body.getKey().endsWith("json")).ifPresent(body -> {
                JsonNode schema = body.getValue().get("schema");
                Answer refusal = call(operation.method(), urlOf(operation), "{'" + UNKNOWN + "': 1}");

                assertThat(description.resolve(schema).get("properties").fieldNames())
                        .toIterable()
                        .as(operation.toString())
                        .containsExactlyInAnyOrderElementsOf(offered(refusal));
                assertThat(description.faults(schema, body.getValue().get("example")))
                        .isEmpty();
            });
        }
    }

    @Test
    void listsTheQueryThatEachOperationTakes() {
        for (Operation operation : description.operations()) {
            List<JsonNode> query = operation.parametersIn("query");
            if (!query.isEmpty() || !operation.method().equals("GET")) {
                String url = urlOf(operation).split("\\?")[0] + "?" + UNKNOWN + "=1";

                assertThat(query.stream().map(parameter -> parameter.get("name").asText()))
                        .as(operation.toString())
                        .containsExactlyInAnyOrderElementsOf(offered(callExample(operation, url, adminToken())));
            }
        }
    }

    @Test
    void listsEveryProblemCode() {
        assertThat(get("openapi.json").at("components.schemas.Problem.properties.code.enum"))
                .isEqualTo(Stream.of(Problem.Code.values()).map(Enum::name).toList());
    }

    @Test
    void anAnswerThatDiffersIsNoticed() {
        Answer health = get("/actuator/health");
        for (String body : List.of(
                health.body().replace("UP", "up"),
                "{\"extra\":1," + health.body().substring(1))) {
            assertThatThrownBy(
                            () -> description.check("GET", "/actuator/health", new Answer(200, health.headers(), body)))
                    .isInstanceOf(AssertionError.class);
        }
    }

    private Stream<Operation> each(String method) {
        return description.operations().stream()
                .filter(operation -> operation.method().equals(method));
    }

    private Answer callExample(Operation operation, String url, String token) {
        String body = operation.node().path("requestBody").findValues("example").stream()
                .findFirst()
                .map(example -> example.isTextual() ? example.asText() : example.toString())
                .orElse(null);
        if (url.equals("/api/v1/enrol")) {
            body = body.replaceFirst(
                    "(\\w{4}-){6}\\w{4}", post("devices/phone/enrolment", null).text("code"));
        }
        return call(operation.method(), url, body, token);
    }

    private static String urlOf(Operation operation) {
        String url = operation.path();
        for (JsonNode parameter : operation.parameters()) {
            String name = parameter.get("name").asText();
            String example = parameter.path("example").asText();
            if (parameter.path("required").asBoolean()) {
                url = url.contains("{" + name + "}")
                        ? url.replace("{" + name + "}", example)
                        : url + (url.contains("?") ? "&" : "?") + name + "=" + example;
            }
        }
        return url;
    }

    /** The names that the gateway offers in place of an unknown one. */
    private static List<String> offered(Answer refusal) {
        assertThat(refusal.expect(400).text("field")).isEqualTo(UNKNOWN);
        String[] parts = refusal.text("detail").split("use one of ");
        return parts.length == 1 ? List.of() : List.of(parts[1].split(", "));
    }

    private static Stream<String> eachChoice(String route) {
        Matcher choice = CHOICE.matcher(route);
        return choice.find() ? Stream.of(choice.group(1).split("\\|")).map(choice::replaceFirst) : Stream.of(route);
    }

    private static String shape(String route) {
        return route.replaceAll("\\{\\w+}", "{}");
    }
}
