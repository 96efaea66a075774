package org.ubipri.prisec.gateway.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.spi.text.Fields;

class AuditTest extends OnGateway {
    private static final int KEPT = 50;

    @Override
    protected Map<String, String> properties() {
        return Map.of("prisec.limits.audit-events", "" + KEPT, "prisec.limits.active-keys", "2");
    }

    @Test
    void tellsTheStoryOfAKeyWithoutItsSecrets() {
        openChannel("news", "home", "news/#", "events");
        String credentials = enrol("guest", "galaxy-core-prime", "home", "GUEST");
        PrisecClient guest = connect(credentials);
        exchange(connect(enrol("sensor", "esp32", "home", "BASIC")), guest, "news/a", "the payload");
        Answer keys = get("keys?holder=guest&state=active&channel=news");
        String key = keys.text("items.0.id");
        assertThat(keys.at("items.0.holders")).isEqualTo(List.of("guest"));

        delete("environments/home/devices/guest");

        assertThat(get("keys/" + key).json()).containsEntry("state", "RETIRED").containsEntry("cause", "READER_LEFT");
        Answer story = get("events?keyId=" + key + "&device=sensor");
        assertThat(story.each("code")).containsExactly("READER_LEFT", "WRITE");
        assertThat(story.each("actor")).containsExactly("first token", "device sensor");
        assertThat(get("events?device=guest&type=change").each("code"))
                .containsExactly("LEVEL_REMOVED", "LEVEL_SET", "CREDENTIALS_ISSUED", "DEVICE_SAVED");
        Fields secrets = Fields.parse(credentials);
        assertThat(get("events").body())
                .doesNotContain(
                        "the payload", secrets.text("upKey"), secrets.text("downKey"), secrets.text("mqttPassword"));
    }

    @Test
    void aKeyRetiredByHandMakesWayForAnother() {
        openChannel("hand", "home", "hand/#", "events");
        PrisecClient writer = connect(enrol("hand", "esp32", "home", "BASIC"));
        writer.publish("hand/a", new byte[1]);
        String key = get("keys?writer=hand").text("items.0.id");

        assertThat(post("keys/" + key + "/retire", null).text("cause")).isEqualTo("BY_HAND");

        await().untilAsserted(() -> {
            writer.publish("hand/a", new byte[1]);
            assertThat(get("keys?writer=hand").each("state")).containsExactly("ACTIVE", "RETIRED");
        });
        call("POST", "keys/9999/retire", null).expect(404);
    }

    @Test
    void aDevicePastItsLimitOfKeysLosesTheOldest() {
        openChannel("many", "home", "many/#", "events");
        String credentials = enrol("many", "esp32", "home", "BASIC");

        IntStream.range(0, 3).forEach(run -> connect(credentials).publish("many/a", new byte[1]));

        assertThat(get("keys?writer=many").each("cause")).containsExactly(null, null, "TOO_MANY_KEYS");
    }

    @Test
    void keepsTheNewestEventsAndPagesThroughThem() {
        IntStream.range(0, KEPT + 10).forEach(n -> put("environments/room-" + n, "{'type': 'PUBLIC'}"));
        await().until(() -> get("events?type=change").each("id").size() == KEPT);

        Answer first = get("events?type=change&limit=30");
        Answer second = get("events?type=change&limit=30&after=" + first.text("next"));

        assertThat(first.each("detail")).startsWith("room-59 is PUBLIC").endsWith("room-30 is PUBLIC");
        assertThat(second.each("detail")).startsWith("room-29 is PUBLIC").endsWith("room-10 is PUBLIC");
        assertThat(second.at("next")).isNull();
        String time = first.text("items.0.time");
        assertThat(get("events?since=" + time).each("id")).contains(first.text("items.0.id"));
        assertThat(get("events?until=" + time).each("id")).isNotEmpty().doesNotContain(first.text("items.0.id"));
        assertThat(get("events?until=2020-01-01").each("id")).isEmpty();
    }
}
