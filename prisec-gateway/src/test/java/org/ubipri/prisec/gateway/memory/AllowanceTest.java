package org.ubipri.prisec.gateway.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AllowanceTest {
    private final Allowance allowance = new Allowance(100);
    private final List<String> granted = new ArrayList<>();

    @Test
    void smallClaimsDoNotPassALargeOneWhichGetsAllThereIs() {
        Allowance.Claim first = ask("first", 10);
        Allowance.Claim huge = ask("huge", 500);
        ask("small", 10);
        assertThat(granted).containsExactly("first");

        first.close();
        assertThat(granted).containsExactly("first", "huge");
        huge.close();
        assertThat(granted).containsExactly("first", "huge", "small");
    }

    @Test
    void aClaimThatGivesUpLetsTheNextOneInAndGivesNothingBackTwice() {
        Allowance.Claim first = ask("first", 60);
        Allowance.Claim impatient = ask("impatient", 60);
        ask("next", 40);

        impatient.close();
        first.close();
        first.close();
        ask("too much", 61);

        assertThat(granted).containsExactly("first", "next");
    }

    private Allowance.Claim ask(String name, long bytes) {
        return allowance.ask(bytes, () -> granted.add(name));
    }
}
