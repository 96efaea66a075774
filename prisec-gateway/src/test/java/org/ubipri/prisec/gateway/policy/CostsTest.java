package org.ubipri.prisec.gateway.policy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;

class CostsTest extends OnGateway {
    private static final String BASIC_AT_HOME = "'level': 'BASIC', 'environment': 'PRIVATE'}";

    @Test
    void aDevicesOwnEvidenceAndSuitesCount() {
        put(
                "devices/board",
                "{'profile': {'base': 'raspberry-pi-4', 'activeMilliwatts': 2000}, 'suites': ['AES-128-GCM', 'LEA-128-GCM']}");
        put("devices/board/evidence", """
                suite,bytes,sealNanos,openNanos
                AES-128-GCM,16,1000,1000
                AES-128-GCM,1024,9000,9000
                LEA-128-GCM,16,2000,2000
                LEA-128-GCM,1024,4000,4000
                RC6-128-GCM,16,1,1
                """);
        String question = "{'device': 'board', 'bytes': 1024, " + BASIC_AT_HOME;

        Answer costs = post("selections/costs", question);

        assertThat(post("selections", question).text("suite")).isEqualTo("LEA-128-GCM");
        assertThat(costs.text("calibration")).isEqualTo("{kind=DEVICE, id=board}");
        assertThat(costs.text("choices.0")).isEqualTo("{bytes=16, suite=AES-128-GCM}");
        assertThat(costs.text("series.0.suites.0"))
                .startsWith(
                        "{suite=LEA-128-GCM, grade=measured here, cipher=4000, radio=0, bySize=[{bytes=16, cost=2000, cipher=2000}");
        assertThat(costs.at("series.0.suites.2")).isNull();
        assertThat(costs.text("series.1.unit")).isEqualTo("uJ");
        assertThat(costs.text("series.1.suites.0.cipher")).isEqualTo("8");
    }

    @Test
    void saysWhichUploadsRankTheSuites() {
        String columns = "suite,bytes,sealNanos,openNanos\n";
        put("devices/node", "{'profile': 'wemos-d1'}");
        put("devices/node/evidence", columns + "AES-128-GCM,64,1,1\nLEA-128-GCM,64,9,9\n");
        put("profiles/wemos-d1/evidence", columns + "AES-256-GCM,64,1,1\nLEA-256-GCM,64,9,9\n");
        String question = "{'device': 'node', 'bytes': 64, " + BASIC_AT_HOME;

        assertThat(post("selections/costs", question).text("calibrations"))
                .isEqualTo("[{kind=DEVICE, id=node, ranks=true}, {kind=PROFILE, id=wemos-d1, ranks=true}]");
        assertThat(post("selections/costs", question.replace("BASIC", "ADMIN")).text("calibrations"))
                .isEqualTo("[{kind=DEVICE, id=node, ranks=false}, {kind=PROFILE, id=wemos-d1, ranks=true}]");

        put("profiles/wemos-d1/evidence", columns + "AES-256-GCM,64,1,1\n");
        assertThat(post("selections/costs", question).at("calibrations.1.ranks"))
                .isEqualTo(false);
    }

    @Test
    void energyFromAGuessedPowerIsAnEstimateAndSizesStopAtWhatFits() {
        Answer costs = post(
                "selections/costs",
                "{'profile': {'base': 'esp32', 'ramBytes': 3000}, 'level': 'ADMIN', 'environment': 'PUBLIC'}");

        assertThat(costs.text("series.0.suites.0.grade")).isEqualTo("measured on the platform");
        assertThat(costs.text("series.1.suites.0.grade")).isEqualTo("estimated");
        assertThat(costs.text("choices")).contains("bytes=1024").doesNotContain("bytes=4096");
    }

    @Test
    void takesAProfileOrADeviceButNotBoth() {
        call("POST", "selections", "{'profile': 'esp32', 'device': 'board', " + BASIC_AT_HOME)
                .expect(400);
        call("POST", "selections", "{'device': 'absent', " + BASIC_AT_HOME).expect(404);
    }

    @Test
    void givesTheTableOfADraftAndSavesNothing() {
        assertThat(post("policy/table", "{'deny': ['AES-256-GCM']}").each("suite"))
                .doesNotContain("AES-256-GCM");
        assertThat(get("policy/table").each("suite")).contains("AES-256-GCM");
    }
}
