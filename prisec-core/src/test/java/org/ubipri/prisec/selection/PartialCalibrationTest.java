package org.ubipri.prisec.selection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.selection.Requests.inPrivate;
import static org.ubipri.prisec.selection.Requests.select;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.suite.Suite;

/** A measurement speaks only of the suites, the sizes and the objective that it measured. */
class PartialCalibrationTest {
    private static final String HEADING = "suite,bytes,sealNanos,openNanos\n";
    private static final List<String> PROFILES = List.of(
            "galaxy-core-prime",
            "redmi-note-3",
            "armv8-no-aes",
            "raspberry-pi-4",
            "arduino-uno",
            "esp32",
            "x86-64-server");

    private final SelectionRequest server = inPrivate("x86-64-server", AccessLevel.ADMIN);

    @Test
    void oneTimedSuiteDoesNotPassHardwareAes() {
        assertThat(choice(server.withBytes(4096), "TWOFISH-256-GCM,4096,30000,30000"))
                .isEqualTo(Suite.AES_256_GCM);
    }

    @Test
    void aSmallLeadCountsOnlyNearTheSizeThatWasTimed() {
        String rows = "AES-256-GCM,16,100,100\nTWOFISH-256-GCM,16,60,60";

        assertThat(choice(server.withBytes(1), rows)).isEqualTo(Suite.TWOFISH_256_GCM);
        assertThat(choice(server.withBytes(64), rows)).isEqualTo(Suite.TWOFISH_256_GCM);
        assertThat(choice(server.withBytes(4096), rows)).isEqualTo(Suite.AES_256_GCM);
    }

    @Test
    void aTimeForBulkHoldsForAnyLargerPayload() {
        String rows = "AES-256-GCM,1048576,100000,100000\nTWOFISH-256-GCM,1048576,90000,90000";

        assertThat(choice(server.withBytes(16 << 20), rows)).isEqualTo(Suite.TWOFISH_256_GCM);
        assertThat(choice(server.withBytes(64), rows)).isEqualTo(Suite.AES_256_GCM);
    }

    @Test
    void aLaterCalibrationLeavesWhatItDidNotTimeToAnEarlierOne() {
        SelectionRequest ofProfile =
                server.withCalibration(Calibration.parse(HEADING + "AES-256-GCM,1024,9,9\nLEA-256-GCM,1024,5,5"));

        assertThat(choice(ofProfile, "TWOFISH-256-GCM,1024,1,1")).isEqualTo(Suite.LEA_256_GCM);
        assertThat(choice(ofProfile, "AES-256-GCM,1024,4,4\nLEA-256-GCM,1024,5,5"))
                .isEqualTo(Suite.AES_256_GCM);
    }

    @Test
    void theChoiceChangesOnlyToASuiteThatWasTimedFasterThanIt() {
        Random random = new Random(1);
        int changed = 0;
        for (int round = 0; round < 500; round++) {
            String profile = PROFILES.get(random.nextInt(PROFILES.size()));
            Objective objective = Objective.values()[random.nextInt(Objective.values().length)];
            int bytes = 16 << random.nextInt(profile.equals("arduino-uno") ? 3 : 10);
            int timedAt = random.nextBoolean() ? bytes : 16 << random.nextInt(10);
            AccessLevel level = random.nextBoolean() ? AccessLevel.BASIC : AccessLevel.ADMIN;
            SelectionRequest request = inPrivate("{'base': '" + profile + "', 'radio': 'none'}", level)
                    .withObjective(objective)
                    .withBytes(bytes);
            Map<Suite, Integer> nanos = new EnumMap<>(Suite.class);
            for (int left = 1 + random.nextInt(40); left > 0; left--) {
                nanos.put(Suite.values()[random.nextInt(Suite.values().length)], 1 + random.nextInt(100_000));
            }
            StringBuilder csv = new StringBuilder(HEADING);
            nanos.forEach((suite, time) -> csv.append(suite + "," + timedAt + "," + time + "," + time + "\n"));

            List<Suite> before = orderOf(select(request));
            Selection calibrated = select(request.withCalibration(Calibration.parse(csv.toString())));
            List<Suite> after = orderOf(calibrated);

            String which = "round " + round;
            assertThat(after).as(which).containsExactlyInAnyOrderElementsOf(before);
            for (int place = 0; place < before.size(); place++) {
                if (!nanos.containsKey(before.get(place))) {
                    assertThat(after.get(place)).as(which).isEqualTo(before.get(place));
                }
            }
            if (after.get(0) != before.get(0)) {
                changed++;
                double distance = (double) Math.max(bytes, timedAt) / Math.min(bytes, timedAt);
                assertThat(nanos.get(after.get(0)) * Math.max(1, distance / 4))
                        .as(which)
                        .isLessThan(nanos.get(before.get(0)));
            }
            if (timedAt == bytes && objective != Objective.MEMORY) {
                assertThat(after.stream().filter(nanos::containsKey).map(nanos::get))
                        .as(which)
                        .isSorted();
            }
            assertThat(calibrated.toJson()).as(which).contains(after.get(0).toString());
        }
        assertThat(changed).isGreaterThan(50);
    }

    @Test
    void timesDoNotOutweighMemoryWhereThatIsTheObjective() {
        SelectionRequest request = inPrivate("arduino-uno", AccessLevel.BASIC).withBytes(16);
        List<Suite> byMemory = orderOf(select(request.withObjective(Objective.MEMORY)));
        Suite largest = byMemory.get(byMemory.size() - 1);
        String rows = byMemory.get(0) + ",16,900,900\n" + largest + ",16,1,1";

        assertThat(choice(request.withObjective(Objective.MEMORY), rows)).isEqualTo(byMemory.get(0));
    }

    private static Suite choice(SelectionRequest request, String rows) {
        return select(request.withCalibration(Calibration.parse(HEADING + rows)))
                .suite();
    }

    private static List<Suite> orderOf(Selection selection) {
        return selection.candidates().stream()
                .filter(Selection.Candidate::possible)
                .map(Selection.Candidate::suite)
                .toList();
    }
}
