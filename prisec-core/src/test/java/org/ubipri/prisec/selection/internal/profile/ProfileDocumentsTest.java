package org.ubipri.prisec.selection.internal.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.internal.device.Architecture;
import org.ubipri.prisec.selection.internal.device.Radio;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.selection.spi.evidence.DataFiles;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.suite.Suite;

class ProfileDocumentsTest {
    private static final Fields SCHEMA =
            Fields.parse(DataFiles.text("profile.schema.json")).object("properties", fields -> fields);

    @Test
    void theSchemaHasExactlyTheFieldsThatAreRead() {
        assertThat(SCHEMA.names()).containsExactly(ProfileDocuments.FIELDS);
        assertThat(SCHEMA.<List<Architecture>>object(
                        "architecture", field -> field.list("examples", Architecture::parse)))
                .containsExactly(Architecture.values());
        assertThat(SCHEMA.<List<Radio>>object("radio", field -> field.list("examples", Radio::parse)))
                .containsExactly(Radio.values());
    }

    @Test
    void theSchemaHasTheLimitsThatAreEnforced() {
        for (String name : SCHEMA.names()) {
            Fields field = SCHEMA.object(name, fields -> fields);
            if (field.has("maximum")) {
                assertThatThrownBy(() -> ProfileDocuments.read(Map.of("base", "esp32", name, -1)))
                        .hasMessageContaining("from " + field.text("minimum") + " to " + field.text("maximum") + ",");
            }
        }
    }

    @Test
    void aBuiltInProfileIsWrittenAsItsIdOrItsDifferences() {
        DeviceProfile narrowed = DeviceProfile.builtIn("ESP32").withSuites(Set.of(Suite.AES_128_GCM));

        assertThat(ProfileFormat.write(DeviceProfile.builtIn("esp32"))).isEqualTo("esp32");
        assertThat(ProfileFormat.write(narrowed)).isEqualTo(Map.of("base", "esp32", "suites", List.of("AES-128-GCM")));
        assertThat(DeviceProfile.parse(narrowed.toJson()).base()).contains("esp32");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'architecture': 'avr', 'aesInstruction': false} | aesInstruction: unknown field; did you mean aesInstructions?
            {'architecture': 'avr'} | aesInstructions: this field is required
            {'architecture': 'amrv8', 'aesInstructions': true} | architecture: unknown architecture 'amrv8'; did you mean armv8?
            {'base': 'esp32', 'architecture': 'avr'} | architecture: the base profile has xtensa
            {'base': 'esp32', 'ramBytes': '2 KB'} | ramBytes: expected a whole number
            {'architecture': 'avr', 'aesInstructions': false, 'platform': 'arduino-uni'} | platform: unknown platform
            """)
    void namesTheFieldAtFault(String json, String message) {
        assertThatThrownBy(() -> DeviceProfile.parse(json.replace('\'', '"')))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageStartingWith(message);
    }
}
