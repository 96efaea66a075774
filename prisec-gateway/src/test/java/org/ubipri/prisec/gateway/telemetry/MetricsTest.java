package org.ubipri.prisec.gateway.telemetry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.suite.Suite;

class MetricsTest extends OnGateway {
    private static final Path DOCS = Path.of("..", "docs");
    private static final Pattern METRIC = Pattern.compile("(\\w+)\\{([^}]*)}");

    /** Prometheus adds job itself. */
    private static final Pattern LABEL = Pattern.compile("\\b(?!job)\\w+=\"[^\"]*\"");

    @Test
    void countsWhatHappensAndNamesNoDevice() {
        openChannel("kitchen", "home", "kitchen/#", "events");
        PrisecClient reader = connect(enrol("secret-reader", "redmi-note-3", "home", "GUEST"));
        Credentials sensor = Credentials.parse(enrol("secret-sensor", "esp32", "home", "BASIC"));
        Suite suite;
        try (PrisecClient writer = PrisecCoap.connect(gateway.coapUrl(), sensor)) {
            suite = exchange(writer, reader, "kitchen/t", "21.5").suite();
            assertThatThrownBy(() -> writer.publish("cellar/t", new byte[1])).isInstanceOf(PrisecException.class);
        }
        delete("environments/home/devices/secret-reader");
        call("GET", "devices/secret-stranger/nothing", null, "wrong").expect(404);
        call("GET", "devices", null, "wrong").expect(401);

        assertThat(scrape())
                .contains(
                        "prisec_selections_total{source=\"key\",suite=\"" + suite + "\"} 1.0",
                        "prisec_grants_total{request=\"READ\"} 1.0",
                        "prisec_refusals_total{reason=\"NO_CHANNEL\"} 1.0",
                        "prisec_retirements_total{cause=\"READER_LEFT\"} 1.0",
                        "prisec_bridge_messages_total{direction=\"coap_to_mqtt\",outcome=\"delivered\"} 1.0",
                        "prisec_logins_failed_total 1.0",
                        "prisec_up{component=\"database\"} 1.0")
                .noneMatch(line -> line.contains("secret-") || line.contains("kitchen"));
    }

    @Test
    void everyQueryOfTheDashboardNamesAMetricAndLabelsThatExist() throws IOException {
        List<String> series = scrape();
        List<String> queries = Fields.parse(Files.readString(DOCS.resolve("grafana-dashboard.json")))
                .objects("panels", panel -> panel.objects("targets", target -> target.text("expr")))
                .stream()
                .flatMap(List::stream)
                .toList();

        assertThat(queries).isNotEmpty().allSatisfy(query -> {
            Matcher metric = METRIC.matcher(query);
            assertThat(metric.find()).as("%s picks a metric by its job", query).isTrue();
            List<String> wanted = new ArrayList<>();
            LABEL.matcher(metric.group(2)).results().forEach(label -> wanted.add(label.group()));
            Pattern.compile("by \\((.*?)\\)")
                    .matcher(query)
                    .results()
                    .flatMap(labels -> Stream.of(labels.group(1).split(", ")))
                    .forEach(label -> wanted.add(label + "=\""));
            assertThat(series)
                    .as(query)
                    .anyMatch(line -> line.matches(metric.group(1) + "[{ ].*")
                            && wanted.stream().allMatch(line::contains));
            assertThat(metric.find()).as("a second metric in %s", query).isFalse();
        });
    }

    @Test
    void everyAlertNamesAMetricAndLabelsThatExist() throws IOException {
        List<String> series = scrape();
        String rules = Files.readString(Path.of("..", "deploy", "prometheus-alerts.yaml"));

        assertThat(METRIC.matcher(rules)
                        .results()
                        .filter(metric -> !metric.group(1).equals("up")))
                .isNotEmpty()
                .allSatisfy(metric -> assertThat(series)
                        .as(metric.group())
                        .anyMatch(line -> line.matches(metric.group(1) + "[{ ].*")
                                && LABEL.matcher(metric.group(2))
                                        .results()
                                        .allMatch(label -> line.contains(label.group()))));
    }

    private List<String> scrape() {
        return get("/actuator/prometheus").body().lines().toList();
    }
}
