package org.ubipri.prisec.selection;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.internal.device.Architecture;
import org.ubipri.prisec.selection.internal.device.Radio;
import org.ubipri.prisec.selection.internal.profile.ProfileDocuments;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.selection.spi.evidence.MeasuredPlatform;
import org.ubipri.prisec.spi.text.Csv;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.suite.Strength;
import org.ubipri.prisec.suite.Suite;

/** What must hold for any policy, device and request. */
class SelectionPropertiesTest {
    private static final List<AccessLevel> LEVELS =
            List.of(AccessLevel.values()).subList(1, 5);

    private final Random random = new Random(4312);

    @Test
    void aHigherLevelOrAPublicPlaceNeverLowersTheMinimum() {
        for (int run = 0; run < 300; run++) {
            Policy policy = policy();
            for (EnvironmentType type : EnvironmentType.values()) {
                for (AccessLevel level : LEVELS) {
                    for (AccessLevel lower : LEVELS.subList(0, LEVELS.indexOf(level) + 1)) {
                        Strength minimum = policy.minimum(level, type);
                        assertThat(minimum.meets(policy.minimum(lower, type)))
                                .as("%s", policy)
                                .isTrue();
                        assertThat(minimum.meets(policy.minimum(lower, EnvironmentType.PRIVATE)))
                                .as("%s", policy)
                                .isTrue();
                    }
                }
            }
            assertThat(Policy.parse(policy.toJson())).isEqualTo(policy);
        }
    }

    @Test
    void everyAnswerIsStrongEnoughPossibleRepeatableAndExplained() {
        int answered = 0;
        for (int run = 0; run < 1_500; run++) {
            Policy policy = policy();
            DeviceProfile profile = profile();
            AccessLevel level = any(LEVELS);
            EnvironmentType type = any(List.of(EnvironmentType.values()));
            Set<Suite> shared = suites(0.8);
            SelectionRequest request =
                    vary(SelectionRequest.of(profile, level, type).among(shared));
            Optional<Selection> answer = attempt(policy, request);
            assertThat(attempt(policy, request).map(Selection::toJson)).isEqualTo(answer.map(Selection::toJson));
            assertThat(ProfileFormat.read(ProfileFormat.write(profile))).isEqualTo(profile);
            if (answer.isPresent()) {
                answered++;
                Suite suite = answer.get().suite();
                assertThat(suite.strength().meets(policy.minimum(level, type)))
                        .as(answer.get().why())
                        .isTrue();
                assertThat(suite).isIn(shared).isIn(profile.suites()).matches(policy::allows);
                assertThat(answer.get().candidates())
                        .extracting(Selection.Candidate::suite)
                        .startsWith(suite)
                        .containsExactlyInAnyOrder(Suite.values());
                assertThat(answer.get().candidates())
                        .allMatch(candidate -> candidate.reason().length() > 15);
                assertThat(answer.get().toJson()).doesNotContain("null", "NaN", "Infinity", "needs -", "takes -");
            }
        }
        assertThat(answered).isBetween(750, 1_499);
    }

    @Test
    void theCacheNeverGivesOneRequestTheAnswerToAnother() {
        Selector remembering = Selector.of(Policy.defaults());
        for (int run = 0; run < 3_000; run++) {
            SelectionRequest request =
                    vary(Requests.inPrivate(any(List.of("armv8-no-aes", "x86-64-server")), any(LEVELS)));

            assertThat(remembering.select(request).why())
                    .isEqualTo(Selector.of(Policy.defaults()).select(request).why());
            assertThat(remembering.select(request)).isSameAs(remembering.select(request));
        }
    }

    private static Optional<Selection> attempt(Policy policy, SelectionRequest request) {
        try {
            return Optional.of(Selector.of(policy).select(request));
        } catch (PrisecException refusal) {
            assertThat(refusal.reason()).isEqualTo(Reason.NO_SUITE);
            assertThat(refusal.getMessage()).contains("; ");
            return Optional.empty();
        }
    }

    private Policy policy() {
        Map<Object, Object> minimum = Map.of(
                any(List.of(EnvironmentType.values())),
                Map.of(
                        any(LEVELS),
                        Map.of("keyBits", any(List.of(128, 160, 192, 256)), "tagBits", any(List.of(64, 96, 128)))));
        Suite pin = any(List.of(Suite.values()));
        Set<Suite> denied = suites(0.2);
        denied.remove(pin);
        try {
            return Policy.parse(Json.write(Map.of(
                    "minimum", minimum, "deny", denied, "pins", Map.of(any(ProfileDocuments.builtInIds()), pin))));
        } catch (InvalidInputException conflict) {
            assertThat(conflict).hasMessageContaining("which holds here too");
            return policy();
        }
    }

    private DeviceProfile profile() {
        Map<String, Object> fields = new HashMap<>();
        if (random.nextBoolean()) {
            fields.put("base", any(ProfileDocuments.builtInIds()));
        } else {
            fields.put("architecture", any(List.of(Architecture.values())));
            fields.put("aesInstructions", random.nextBoolean());
            sometimes(fields, "platform", any(MeasuredPlatform.all()));
        }
        sometimes(fields, "radio", any(List.of(Radio.values())));
        sometimes(fields, "clockMhz", 1 + random.nextInt(4000));
        sometimes(fields, "ramBytes", 1 << random.nextInt(31));
        sometimes(fields, "flashBytes", 1 << (8 + random.nextInt(16)));
        sometimes(fields, "maxFrameBytes", 1 << (3 + random.nextInt(20)));
        sometimes(fields, "batteryMah", 1 + random.nextInt(5000));
        sometimes(fields, "onBattery", random.nextBoolean());
        sometimes(fields, "suites", suites(0.5));
        return DeviceProfile.parse(Json.write(fields));
    }

    private SelectionRequest vary(SelectionRequest plain) {
        SelectionRequest request =
                plain.withBytes(random.nextInt(1 << random.nextInt(25))).withBattery(random.nextInt(101));
        if (random.nextBoolean()) {
            request = request.withObjective(any(List.of(Objective.values())));
        }
        if (random.nextInt(4) == 0) {
            request = request.withInterval(Duration.ofSeconds(1L << random.nextInt(20)));
        }
        return random.nextInt(4) == 0 ? request.withCalibration(calibration()) : request;
    }

    private Calibration calibration() {
        StringBuilder csv = new StringBuilder("suite,bytes,sealNanos,openNanos\nACORN-128,7,50,50\n");
        for (Suite suite : suites(0.3)) {
            for (int bytes : List.of(0, 16, 1024, 60_000).subList(random.nextInt(4), 4)) {
                csv.append(Csv.line(List.of(suite, bytes, 1 + random.nextInt(100_000), 1 + random.nextInt(100_000))));
            }
        }
        return Calibration.parse(csv.toString());
    }

    private void sometimes(Map<String, Object> fields, String name, Object value) {
        if (random.nextInt(4) == 0) {
            fields.put(name, value);
        }
    }

    private Set<Suite> suites(double share) {
        Set<Suite> suites = EnumSet.allOf(Suite.class);
        suites.removeIf(suite -> random.nextDouble() > share);
        return suites;
    }

    private <T> T any(List<T> values) {
        return values.get(random.nextInt(values.size()));
    }
}
