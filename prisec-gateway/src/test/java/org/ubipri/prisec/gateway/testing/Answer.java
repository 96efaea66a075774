package org.ubipri.prisec.gateway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpHeaders;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.ubipri.prisec.spi.text.Json;

/** What a REST call gave. A path into its JSON is such as {@code items.0.id}. */
public record Answer(int status, HttpHeaders headers, String body) {
    /** Maps, lists, strings, BigDecimals and booleans. */
    @SuppressWarnings("unchecked")
    public Map<String, Object> json() {
        return (Map<String, Object>) Json.parse(body);
    }

    /** Null where there is nothing. */
    public Object at(String path) {
        Object value = json();
        for (String step : path.split("\\.")) {
            if (value instanceof List<?> items) {
                value = Integer.parseInt(step) < items.size() ? items.get(Integer.parseInt(step)) : null;
            } else {
                value = value instanceof Map<?, ?> members ? members.get(step) : null;
            }
        }
        return value;
    }

    public String text(String path) {
        return Objects.toString(at(path), null);
    }

    /** One field of each item of a page. */
    public List<String> each(String field) {
        return IntStream.range(0, ((List<?>) at("items")).size())
                .mapToObj(index -> text("items." + index + "." + field))
                .toList();
    }

    public String header(String name) {
        return headers.firstValue(name).orElse(null);
    }

    public Answer expect(int expected) {
        assertThat(status).as("the status of %s", body).isEqualTo(expected);
        return this;
    }

    public Answer expectSuccess() {
        assertThat(status).as("the status of %s", body).isBetween(200, 299);
        return this;
    }
}
