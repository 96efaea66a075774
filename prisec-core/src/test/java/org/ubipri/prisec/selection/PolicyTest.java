package org.ubipri.prisec.selection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.spi.PolicyFormat;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.suite.Strength;
import org.ubipri.prisec.suite.Suite;

class PolicyTest {
    @ParameterizedTest
    @CsvSource({
        "PRIVATE,GUEST,128,64",
        "PRIVATE,BASIC,128,64",
        "PRIVATE,ADVANCED,192,128",
        "PRIVATE,ADMIN,256,128",
        "PUBLIC,GUEST,192,128",
        "PUBLIC,ADVANCED,256,128",
        "RESTRICTED,BASIC,192,128",
        "RESTRICTED,ADMIN,256,128"
    })
    void hasTheDocumentedMinimums(EnvironmentType type, AccessLevel level, int keyBits, int tagBits) {
        assertThat(Policy.defaults().minimum(level, type)).isEqualTo(new Strength(keyBits, tagBits));
    }

    @Test
    void standardsAllowsAesChaChaAndAsconAlone() {
        for (Suite suite : Suite.values()) {
            assertThat(Policy.preset("Standards").allows(suite))
                    .as("%s", suite)
                    .isEqualTo(suite.name().matches("(AES|CHACHA20|ASCON).*"));
        }
    }

    @Test
    void aRaisedMinimumRaisesHigherLevelsAndOtherPlaces() {
        Policy policy = Policy.parse("{\"minimum\": {\"private\": {\"basic\": {\"keyBits\": 256}}}}");

        assertThat(policy.minimum(AccessLevel.GUEST, EnvironmentType.PRIVATE).keyBits())
                .isEqualTo(128);
        assertThat(policy.minimum(AccessLevel.ADVANCED, EnvironmentType.PRIVATE).keyBits())
                .isEqualTo(256);
        assertThat(policy.minimum(AccessLevel.BASIC, EnvironmentType.PUBLIC).keyBits())
                .isEqualTo(256);
    }

    @Test
    void aWholeDocumentWithOneCellRaisedRaisesThoseThatAreAsThePresetHasThem() {
        String whole = Policy.defaults().toJson().replaceFirst("128", "256");

        assertThat(Policy.parse(whole))
                .isEqualTo(Policy.parse("{\"minimum\": {\"PRIVATE\": {\"GUEST\": {\"keyBits\": 256}}}}"))
                .isNotEqualTo(Policy.defaults());
    }

    @Test
    void aSavedPolicyDeniesASuiteThatItsListNeverKnew() {
        String savedBeforeAcorn = Policy.preset("standards").toJson().replaceFirst(",\\s*\"ACORN-128\"", "");

        assertThat(savedBeforeAcorn).doesNotContain("ACORN");
        assertThat(Policy.parse(savedBeforeAcorn).allows(Suite.ACORN_128)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"prisec,standards", "standards,prisec"})
    void changingOnlyThePresetNeverAllowsMore(String before, String after) {
        Policy changed = Policy.parse(Policy.preset(before).toJson().replace(before, after));

        assertThat(Fields.parse(changed.toJson()).text("preset")).isEqualTo(after);
        assertThat(Suite.values())
                .allMatch(suite ->
                        changed.allows(suite) == Policy.preset("standards").allows(suite));
    }

    @Test
    void readsBackWhatItWrites() {
        Policy policy = Policy.parse("""
                {"preset": "standards", "deny": ["aes-128-gcm"], "pins": {"ESP32": "AES-256-GCM"},
                 "minimum": {"PUBLIC": {"GUEST": {"keyBits": 128}}}}""");

        assertThat(PolicyFormat.read(Fields.of(PolicyFormat.write(policy))))
                .isEqualTo(policy)
                .hasSameHashCodeAs(policy)
                .isNotEqualTo(Policy.preset("standards"));
        assertThat(policy.allows(Suite.AES_128_GCM)).isFalse();
        assertThat(policy.allows(Suite.ACORN_128)).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'denny': []} | denny: unknown field; did you mean deny?
            {'deny': ['AES-128-GMC']} | deny[0]: unknown suite 'AES-128-GMC'; did you mean AES-128-GCM?
            {'preset': null} | preset: this field is blank
            {'minimum': {'PUBLIC': {'GUEST': {'tagBits': null}}}} | minimum.PUBLIC.GUEST.tagBits: this field is blank
            {'preset': 'standard'} | preset: unknown preset 'standard'; did you mean standards?
            {'minimum': {'PRIVATE': {'GUEST': {'keyBits': 64}}}} | minimum.PRIVATE.GUEST.keyBits: expected a whole number from 128
            {'minimum': {'PRIVATE': {'BLOCKED': {}}}} | minimum.PRIVATE.BLOCKED: BLOCKED gets no suite
            {'minimum': {'PRIVATE': {'5': {}, 'ADMIN': {}}}} | minimum.PRIVATE.ADMIN: ADMIN is given twice
            {'minimum': {'PUBLIC': {'ADMIN': {'keyBits': 128}}}} | minimum.PUBLIC.ADMIN.keyBits: 128 is below the 256 of PUBLIC.ADVANCED
            {'minimum': {'PUBLIC': {'GUEST': {'tagBits': 64}}, 'PRIVATE': {'GUEST': {'tagBits': 96}}}} | minimum.PUBLIC.GUEST.tagBits: 64 is below the 96 of PRIVATE.GUEST
            {'allow': ['ACORN-128']} | allow: unknown field
            {'pins': {'esp23': 'AES-128-GCM'}} | pins.esp23: unknown profile 'esp23'; did you mean esp32?
            {'preset': 'standards', 'pins': {'esp32': 'ACORN-128'}} | pins.esp32: ACORN-128 is both pinned and denied
            """)
    void namesTheFieldAtFault(String json, String message) {
        assertThatThrownBy(() -> Policy.parse(json.replace('\'', '"')))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageStartingWith(message);
    }
}
