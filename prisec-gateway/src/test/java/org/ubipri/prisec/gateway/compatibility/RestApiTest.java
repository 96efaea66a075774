package org.ubipri.prisec.gateway.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openapitools.openapidiff.core.OpenApiCompare;
import org.openapitools.openapidiff.core.compare.OpenApiDiffOptions;
import org.openapitools.openapidiff.core.model.ChangedOpenApi;
import org.openapitools.openapidiff.core.output.ConsoleRender;
import org.ubipri.prisec.spi.text.Json;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;

/** Holds the REST API to api/openapi.yaml, the description that was last released. */
class RestApiTest {
    private static final Path BASELINE = Path.of("../api/openapi.yaml");
    private static final Path PRESENT = Path.of("src/main/resources/org/ubipri/prisec/gateway/web/openapi.yaml");

    @Test
    void breaksNoProgramThatWasWrittenAgainstTheBaseline() throws IOException {
        ChangedOpenApi changes = compare(json(BASELINE), json(PRESENT));
        ByteArrayOutputStream report = new ByteArrayOutputStream();
        new ConsoleRender().render(changes, new OutputStreamWriter(report, StandardCharsets.UTF_8));
        assertThat(changes.isCompatible()).as("%s", report).isTrue();
    }

    @Test
    void theComparisonNoticesARenamedRouteOrField() throws IOException {
        String baseline = json(BASELINE);
        assertThat(compare(baseline, baseline.replace("/api/v1/tokens", "/api/v1/badges"))
                        .isCompatible())
                .isFalse();
        assertThat(compare(baseline, baseline.replace("\"mqttPassword\"", "\"password\""))
                        .isCompatible())
                .isFalse();
    }

    /** The manual tells programs to expect new codes. */
    private static ChangedOpenApi compare(String before, String after) {
        return OpenApiCompare.fromContents(
                before,
                after,
                null,
                OpenApiDiffOptions.builder()
                        .configProperty("incompatible.response.enum.increased", "false")
                        .build());
    }

    private static String json(Path yaml) throws IOException {
        Map<String, Map<String, Map<String, Object>>> document = new Yaml(manyAliases()).load(Files.readString(yaml));
        String json = Json.write(document);
        // The comparer does not follow a reference to a parameter that is new.
        for (var parameter : document.get("components").get("parameters").entrySet()) {
            json = json.replace(
                    Json.write(Map.of("$ref", "#/components/parameters/" + parameter.getKey())),
                    Json.write(parameter.getValue()));
        }
        // Nor one into a schema.
        Map<?, ?> problem =
                (Map<?, ?>) document.get("components").get("schemas").get("Problem");
        return json.replace(
                Json.write(Map.of("$ref", "#/components/schemas/Problem/properties/code")),
                Json.write(((Map<?, ?>) problem.get("properties")).get("code")));
    }

    private static LoaderOptions manyAliases() {
        var options = new LoaderOptions();
        options.setMaxAliasesForCollections(10_000);
        return options;
    }
}
