package org.ubipri.prisec.gateway.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.OnGateway;

class PreviewOfReadersTest extends OnGateway {
    @Test
    void aWritersPromotionListsTheReaderThatLacksItsNewSuite() {
        openChannel("readings", "home", "home/{writer}", "state");
        enrol("writer", "redmi-note-3", "home", "BASIC");
        put("devices/reader", "{'profile': 'esp32', 'suites': ['AES-128-GCM']}");
        post("devices/reader/credentials", null);
        setLevel("home", "reader", "GUEST");
        String access = "devices/reader/access?topic=home/writer";
        assertThat(get(access).at("read")).isEqualTo(true);

        assertThat(post(
                                "rights/preview",
                                "{'action': 'SET_LEVEL', 'device': 'writer', 'environment': 'home', 'level': 5}")
                        .at("items.0"))
                .isEqualTo(Map.of("device", "reader", "channel", "readings", "role", "READER", "change", "LOST"));

        setLevel("home", "writer", "ADMIN");
        assertThat(get(access).at("read")).isEqualTo(false);
    }
}
