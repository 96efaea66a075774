package org.ubipri.prisec.gateway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The OpenAPI description, as a judge of answers. Here an object may have no field that it does not list. */
public final class Description {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final JsonSchemaFactory SCHEMAS = JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012);

    private final JsonNode root;
    private final List<Operation> operations = new ArrayList<>();
    private final Map<JsonNode, JsonSchema> compiled = new ConcurrentHashMap<>();

    public record Operation(String method, String path, JsonNode node, List<JsonNode> parameters, Set<String> scopes) {
        /** The first type that it takes, with its schema. */
        public Optional<Map.Entry<String, JsonNode>> body() {
            return node.at("/requestBody/content").properties().stream().findFirst();
        }

        public List<JsonNode> parametersIn(String place) {
            return parameters.stream()
                    .filter(parameter -> parameter.get("in").asText().equals(place))
                    .toList();
        }

        @Override
        public String toString() {
            return method + " " + path;
        }
    }

    public Description(String json) {
        root = parse(json);
        close(root);
        for (var path : root.get("paths").properties()) {
            for (var method : path.getValue().properties()) {
                if (!method.getKey().equals("parameters")) {
                    operations.add(read(path.getKey(), path.getValue(), method.getKey()));
                }
            }
        }
    }

    public List<Operation> operations() {
        return operations;
    }

    public JsonNode resolve(JsonNode node) {
        return node.has("$ref") ? root.at(node.get("$ref").asText().substring(1)) : node;
    }

    /** An answer from no listed operation must be a problem. */
    public void check(String method, String path, Answer answer) {
        String what = method + " " + path + " giving " + answer.status() + " " + answer.body();
        JsonNode responses = operations.stream()
                .filter(operation -> operation.method().equals(method)
                        && path.matches(operation.path().replaceAll("\\{\\w+}", "[^/]+")))
                .map(operation -> operation.node().get("responses"))
                .findFirst()
                .orElseGet(() -> JSON.createObjectNode().set("default", root.at("/components/responses/Problem")));
        String status = Integer.toString(answer.status());
        JsonNode response =
                resolve(responses.path(responses.has(status) || answer.status() < 400 ? status : "default"));
        assertThat(response.isMissingNode()).as("%s is not listed", what).isFalse();
        response.path("headers")
                .fieldNames()
                .forEachRemaining(
                        name -> assertThat(answer.header(name)).as(what).isNotNull());
        if (!response.has("content")) {
            assertThat(answer.body()).as(what).isEmpty();
            return;
        }
        String type = answer.header("Content-Type").split(";")[0];
        assertThat(response.get("content").has(type)).as("%s is %s", what, type).isTrue();
        if (type.endsWith("json")) {
            assertThat(faults(response.get("content").get(type).get("schema"), parse(answer.body())))
                    .as(what)
                    .isEmpty();
        }
    }

    public Set<?> faults(JsonNode schema, JsonNode value) {
        return compiled.computeIfAbsent(schema, absent -> {
                    ObjectNode whole = schema.deepCopy();
                    return SCHEMAS.getSchema(JSON.createObjectNode()
                            .<ObjectNode>set("$defs", root.at("/components/schemas"))
                            .setAll(whole)
                            .toString()
                            .replace("#/components/schemas/", "#/$defs/"));
                })
                .validate(value);
    }

    private Operation read(String path, JsonNode item, String method) {
        JsonNode node = item.get(method);
        List<JsonNode> parameters = new ArrayList<>();
        item.path("parameters").forEach(parameter -> parameters.add(resolve(parameter)));
        node.path("parameters").forEach(parameter -> parameters.add(resolve(parameter)));
        Set<String> scopes = new HashSet<>();
        (node.has("security") ? node : root)
                .get("security")
                .forEach(way -> scopes.add(way.at("/token/0").asText()));
        return new Operation(method.toUpperCase(Locale.ROOT), path, node, parameters, scopes);
    }

    private static void close(JsonNode node) {
        node.forEach(Description::close);
        if (node instanceof ObjectNode schema && schema.has("properties")) {
            schema.put("additionalProperties", false);
        }
    }

    private static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
