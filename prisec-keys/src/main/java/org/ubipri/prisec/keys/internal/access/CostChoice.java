package org.ubipri.prisec.keys.internal.access;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.ubipri.prisec.keys.spi.store.CostProfile;
import org.ubipri.prisec.selection.spi.MessageCost;
import org.ubipri.prisec.suite.Suite;

/**
 * Chooses the suite that costs a writer and its listeners least together. The energy of those on a battery comes first.
 * Among suites that are equal in that, the time of all decides, and then the order of the contenders.
 */
final class CostChoice {
    /** A hundredth of what the thriftiest radio takes for a message, so no battery lasts longer for saving it. */
    private static final double NEGLIGIBLE_MICROJOULES = 1;

    private static final int LOW_BATTERY_WEIGHT = 10;

    /** Otherwise a phone could save a microjoule with a suite that takes a Python listener a thousand times as long. */
    private static final int MOST_SLOWDOWN_FOR_BATTERIES = 10;

    /** The writer, or so many listeners that fare alike. */
    record Party(CostProfile profile, boolean isWriter, int devices, Map<Suite, MessageCost> costs) {
        MessageCost costOf(Suite suite) {
            return requireNonNull(costs.get(suite));
        }

        private double weightedEnergy(Suite suite) {
            return costOf(suite).microjoules() * devices * (profile.lowBattery() ? LOW_BATTERY_WEIGHT : 1);
        }

        private double weightedTime(Suite suite) {
            return costOf(suite).nanos() * devices;
        }
    }

    /** The party that gains most from the choice, and whether its gain is in energy or in time. */
    record Decider(Party party, boolean savesEnergy) {}

    private final List<Party> parties;
    private final List<Suite> quickEnough;
    private final List<Suite> bestForBatteries;
    private final Suite cheapest;

    CostChoice(List<Suite> contenders, List<Party> parties) {
        this.parties = parties;
        double leastTime = contenders.stream().mapToDouble(this::time).min().orElseThrow();
        quickEnough = new ArrayList<>(contenders);
        quickEnough.removeIf(suite -> time(suite) > leastTime * MOST_SLOWDOWN_FOR_BATTERIES);
        double leastEnergy =
                quickEnough.stream().mapToDouble(this::energy).min().orElseThrow();
        bestForBatteries = new ArrayList<>(quickEnough);
        bestForBatteries.removeIf(suite -> energy(suite) > leastEnergy + NEGLIGIBLE_MICROJOULES);
        cheapest = Collections.min(bestForBatteries, Comparator.comparingDouble(this::time));
    }

    Suite cheapest() {
        return cheapest;
    }

    /** Among the suites that some party would rather have, the one that costs all of them least time. */
    Optional<Suite> rival() {
        return parties.stream()
                .map(party -> Collections.min(party.costs().keySet(), Comparator.comparingDouble(party::weightedTime)))
                .filter(suite -> suite != cheapest)
                .min(Comparator.comparingDouble(this::time));
    }

    Decider against(Suite loser) {
        boolean byEnergy = quickEnough.contains(loser) && !bestForBatteries.contains(loser);
        ToDoubleFunction<Party> gain = party -> byEnergy
                ? party.weightedEnergy(loser) - party.weightedEnergy(cheapest)
                : party.weightedTime(loser) - party.weightedTime(cheapest);
        return new Decider(Collections.max(parties, Comparator.comparingDouble(gain)), byEnergy);
    }

    private double energy(Suite suite) {
        return sum(party -> party.weightedEnergy(suite));
    }

    private double time(Suite suite) {
        return sum(party -> party.weightedTime(suite));
    }

    private double sum(ToDoubleFunction<Party> cost) {
        double sum = 0;
        for (Party party : parties) {
            sum += cost.applyAsDouble(party);
        }
        return sum;
    }
}
