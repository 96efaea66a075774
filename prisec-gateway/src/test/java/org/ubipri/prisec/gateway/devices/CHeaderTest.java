package org.ubipri.prisec.gateway.devices;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.ubipri.prisec.client.CredentialSecrets;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;

class CHeaderTest extends OnGateway {
    @Test
    void oneCallGivesTheSameCredentialsInBothForms() {
        put("devices/1st.node-a", "{'profile': 'arduino-uno', 'suites': ['speck128-128-ccm-8']}");

        Answer both = post("devices/1st.node-a/credentials?format=both", null);

        assertThat(both.text("cHeader"))
                .contains("#define PRISEC_DEVICE_ID \"1st.node-a\"\n")
                .contains("PRISEC_MQTT_PASSWORD \"" + both.text("mqttPassword") + "\"\n")
                .contains("&prisec_speck128_128_ccm_8, " + both.text("number") + "UL,");
        assertThat(both.text("cHeader").replaceAll("0x|[,\\s]", ""))
                .contains("up_key[]={" + both.text("upKey") + "}")
                .contains("down_key[]={" + both.text("downKey") + "}");
    }

    @Test
    void theAnswerWithAHeaderIsStillACredentialsFile() {
        put("devices/either", "{'profile': 'esp32'}");

        assertThat(post("devices/either/credentials", null).body()).doesNotContain("cHeader");
        Answer both = post("devices/either/credentials?format=both", null);

        assertThat(CredentialSecrets.of(Credentials.parse(both.body())).mqttPassword())
                .isEqualTo(both.text("mqttPassword"));
    }

    @Test
    void aHeaderThatCouldNotWorkIsRefusedAndTheOldCredentialsStay() {
        put("devices/lea", "{'profile': 'esp32', 'suites': ['lea-128-gcm']}");
        Answer first = post("devices/lea/credentials?format=both", null);

        Answer refused = call("POST", "devices/lea/credentials?format=C", null).expect(422);
        Answer misspelt =
                call("POST", "devices/lea/credentials?format=header", null).expect(400);

        assertThat(first.text("cHeader")).startsWith("#error \"prisec-c lacks LEA-128-GCM");
        assertThat(refused.text("detail")).contains("LEA-128-GCM", "set the device's suites");
        assertThat(misspelt.text("detail")).contains("json", "both");
        assertThat(get("devices/lea/credentials").text("number")).isEqualTo(first.text("number"));
    }

    @Test
    void theHeaderAloneIsAFileToSave() {
        put("devices/ascon", "{'profile': 'esp32', 'suites': ['ascon-aead128']}");

        Answer header = post("devices/ascon/credentials?format=c", null);

        assertThat(header.header("Content-Type")).startsWith("text/x-c");
        assertThat(header.body()).contains("&prisec_ascon_aead128,").endsWith("#endif\n");
    }

    @Test
    void noTextCanLeaveItsLiteral() {
        assertThat(CHeader.literal("a\"\\\n??/ü1")).isEqualTo("\"a\\042\\134\\012\\077\\077/\\303\\2741\"");
    }
}
