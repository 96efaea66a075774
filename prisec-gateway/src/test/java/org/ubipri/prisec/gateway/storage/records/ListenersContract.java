package org.ubipri.prisec.gateway.storage.records;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.keys.spi.store.CostProfile;
import org.ubipri.prisec.keys.spi.store.CountedListenerRecords;
import org.ubipri.prisec.keys.spi.store.CountedListenerRecords.CountedListener;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.suite.Suite;

/** Adds what the choice of suites relies on. */
abstract class ListenersContract extends StoreContract {
    @Test
    void countsAChannelsListenersByWhatSuitesCostThem() {
        CostProfile uno =
                new CostProfile(DeviceProfile.builtIn("arduino-uno"), Set.of(Suite.AES_128_CCM_8), false, null);
        CostProfile calibrated = new CostProfile(
                DeviceProfile.parse("{\"base\": \"esp32\", \"name\": \"b\", \"implementation\": \"c\"}"),
                Set.of(Suite.values()),
                true,
                "b");
        CountedListener left = new CountedListener("news", "a", uno, 50);
        CountedListener stays = new CountedListener("news", "b", uno, CountedListener.STILL_LISTENING);
        CountedListener former = new CountedListener("news", "b", calibrated, 60);
        write(records -> {
            records.putChannel(NEWS);
            records.countedListeners().put("news", "a", List.of(new CountedListener("news", "a", calibrated, 1)));
            records.countedListeners().put("news", "a", List.of(left));
            records.countedListeners().put("news", "b", List.of(stays, former));
        });
        check(records -> {
            CountedListenerRecords counted = records.countedListeners();
            assertThat(counted.of("news", "b")).containsExactlyInAnyOrder(stays, former);
            assertThat(counted.countsOn("news")).isEqualTo(Map.of(uno, 2, calibrated, 1));
            assertThat(counted.firstWith("news", uno)).contains(stays);
            assertThat(counted.firstWith("news", calibrated)).contains(former);
            assertThat(counted.endedBy(59, 5)).containsExactly(left);
            assertThat(counted.endedBy(60, 1)).hasSize(1);
        });

        write(records -> records.deleteChannel("news"));

        check(records -> assertThat(records.countedListeners().countsOn("news")).isEmpty());
    }
}
