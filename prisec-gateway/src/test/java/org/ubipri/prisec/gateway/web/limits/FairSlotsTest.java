package org.ubipri.prisec.gateway.web.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class FairSlotsTest {
    private final Set<String> gone = new HashSet<>();
    private final Set<String> busy = new HashSet<>();
    private final FairSlots<String> crowd = new FairSlots<>(3, gone::contains, busy::contains);

    @Test
    void theOwnerWithTheMostLosesItsOldestThatIsNotBusy() {
        crowd.join("a1", "a");
        crowd.join("b1", "b");
        assertThat(crowd.join("b2", "b")).isEmpty();

        assertThat(crowd.join("b3", "b")).contains("b1");
        busy.add("b2");
        assertThat(crowd.join("c1", "c")).contains("b3");
        assertThat(crowd.join("d1", "d")).contains("a1");
        busy.addAll(Set.of("c1", "c2"));
        assertThat(crowd.join("c2", "c")).contains("d1");
        busy.remove("b2");
        assertThat(crowd.join("e1", "e")).as("an idle one goes first").contains("b2");
    }

    @Test
    void nobodyIsOustedForOneThatHasGoneOrIsThereAlready() {
        crowd.join("1", "a");
        crowd.join("2", "a");
        crowd.join("3", "a");

        assertThat(crowd.join("1", "a")).isEmpty();
        gone.add("3");
        assertThat(crowd.join("4", "a")).isEmpty();
        assertThat(crowd.join("5", "a")).contains("2");
    }
}
