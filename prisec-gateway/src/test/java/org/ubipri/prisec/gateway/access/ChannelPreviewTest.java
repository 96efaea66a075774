package org.ubipri.prisec.gateway.access;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;

class ChannelPreviewTest extends OnGateway {
    @BeforeAll
    void furnish() {
        openChannel("notes", "home", "home/#", "events");
        put("environments/shed", "{'type': 'PRIVATE'}");
        openChannel("tools", "shed", "shed/#", "events");
        enrol("phone", "redmi-note-3", "home", "ADMIN");
        enrol("drill", "esp32", "shed", "BASIC");
    }

    @Test
    void movingAChannelListsTheRightsOfBothEnvironments() {
        String moved =
                "{'environment': 'shed', 'topic': 'home/#', 'kind': 'events', 'write': 'ADMIN', 'read': 'BASIC'}";

        Answer preview = post("channels/notes/preview?limit=2", moved);

        assertThat(preview.text("rights.items"))
                .isEqualTo("[{device=drill, channel=notes, role=READER, change=GAINED},"
                        + " {device=phone, channel=notes, role=READER, change=LOST}]");
        assertThat(preview.text("rights.rightsLost")).isEqualTo("2");
        assertThat(preview.text("rights.rightsGained")).isEqualTo("1");
        assertThat(get("channels/notes").text("environment")).isEqualTo("home");
    }

    @Test
    void theListOfProofsAgreesWithEachChannel() {
        Answer list = get("proofs?environment=shed");

        assertThat(list.at("items.0.channel")).isEqualTo(get("channels/tools").json());
        assertThat(list.at("items.0.proofs"))
                .isEqualTo(get("channels/tools/proofs").at("proofs"));
        assertThat(list.at("items.1")).isNull();
        assertThat(get("proofs?limit=1").text("next")).isEqualTo("notes");
    }
}
