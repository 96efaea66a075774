package org.ubipri.prisec.gateway.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.spi.text.Csv;

class ExportTest extends OnGateway {
    @Test
    void exportsEveryMatchingEventOnce() {
        call(
                        "POST",
                        "site",
                        IntStream.range(0, 2100)
                                .mapToObj(n -> "d" + n + ",esp32\n")
                                .collect(Collectors.joining("", "id,profile\n", "")),
                        adminToken(),
                        "Content-Type",
                        "text/csv")
                .expect(200);

        List<String> lines =
                get("events?code=device_saved&format=csv").body().lines().toList();

        assertThat(lines).hasSize(2101).doesNotHaveDuplicates();
        assertThat(lines.get(0)).isEqualTo("id,time,type,code,actor,device,channel,keyId,suite,detail");
        assertThat(get("events?format=csv&limit=3").body().lines()).hasSize(4);
        call("GET", "events?format=csv&since=yesterday", null).expect(400);
    }

    @ParameterizedTest
    @ValueSource(strings = {"=cmd()", "@sum", "-1"})
    void aFormulaStaysText(String topic) {
        openChannel("sheet", "home", topic, "events");
        delete("channels/sheet");

        assertThat(get("events?code=channel_deleted&format=csv&limit=1").body()).endsWith(",'" + topic + "\n");
        assertThat(Csv.line(List.of(" " + topic))).startsWith("' ");
    }
}
