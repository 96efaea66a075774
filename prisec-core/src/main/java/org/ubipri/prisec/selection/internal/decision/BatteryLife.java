package org.ubipri.prisec.selection.internal.decision;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.ubipri.prisec.selection.internal.device.Power;
import org.ubipri.prisec.selection.internal.ranking.CostComparison;
import org.ubipri.prisec.selection.internal.request.SelectionContext;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.spi.text.Csv;
import org.ubipri.prisec.suite.Suite;

/** How long a battery lasts if the device only seals, sends and sleeps. */
final class BatteryLife {
    private static final long USUAL_MILLIVOLTS = 3_700;
    private static final double MICROJOULES_PER_MAH_MILLIVOLT = 3_600;
    private static final double SECONDS_PER_DAY = 86_400;

    /** Past this a battery's own ageing decides, which the model knows nothing of. */
    private static final double LONGEST_DAYS = 3_650;

    private BatteryLife() {}

    static Map<String, Object> estimate(Decision decision, Duration interval) {
        SelectionContext context = decision.context;
        Power power = context.device.power();
        Optional<CostComparison> pricing = decision.ranking.pricing(decision.suite());
        if (power.batteryMah() == 0) {
            return unknown("the profile has no batteryMah.");
        }
        if (context.radio == null && power.sleepMicrowatts() == 0) {
            return unknown("sending and sleep usually cost the most, and neither is known."
                    + " Set radio and sleepMicrowatts in the profile.");
        }
        if (!pricing.isPresent() && context.radio == null) {
            return unknown("the evidence has no cost for " + decision.suite()
                    + " and the profile no radio. Calibrate the device, or name its radio.");
        }
        double cipher =
                pricing.map(costs -> costs.cipherMicrojoules(decision.suite())).orElse(0.0);
        double radio = context.radioMicrojoules(decision.suite());
        double seconds = interval.toMillis() / 1000.0;
        long millivolts = power.batteryMillivolts() > 0 ? power.batteryMillivolts() : USUAL_MILLIVOLTS;
        double stored = MICROJOULES_PER_MAH_MILLIVOLT * power.batteryMah() * millivolts;
        double days = stored / ((cipher + radio) / seconds + power.sleepMicrowatts()) / SECONDS_PER_DAY;

        String life = days > LONGEST_DAYS
                ? "the battery's shelf life (over 10 years by this model)"
                : "at most " + Amounts.number(days) + " days";
        Map<String, Object> document = new LinkedHashMap<>();
        document.put(
                "summary", "Estimated battery life: " + life + ", with a message every " + Csv.digits(seconds) + " s.");
        document.put("estimatedDays", new BigDecimal(Amounts.number(Math.min(days, LONGEST_DAYS))));
        document.put("assumptions", assumptions(decision, pricing));
        return document;
    }

    private static Map<String, Object> unknown(String why) {
        return Map.of("summary", "Battery life cannot be estimated: " + why);
    }

    private static List<String> assumptions(Decision decision, Optional<CostComparison> pricing) {
        SelectionContext context = decision.context;
        Power power = context.device.power();
        Suite suite = decision.suite();
        List<String> assumptions = new ArrayList<>();
        assumptions.add(pricing.map(costs -> "Sealing takes " + Amounts.energy(costs.cipherMicrojoules(suite)) + " "
                        + costs.energyInBrackets(suite) + ".")
                .orElse("Sealing is left out: the evidence has no cost for it."));
        if (pricing.filter(CostComparison::guessesPower).isPresent()) {
            assumptions.add(context.activePowerAssumption());
        }
        assumptions.add(
                context.radio == null
                        ? "Sending is left out: the profile names no radio."
                        : "Sending " + context.envelopeBytes(suite) + " bytes takes "
                                + Amounts.energy(context.radioMicrojoules(suite)) + " "
                                + context.radio.citation().inBrackets() + ".");
        if (power.batteryMillivolts() == 0) {
            assumptions.add("The battery is assumed to give " + USUAL_MILLIVOLTS
                    + " mV; set batteryMillivolts in the profile.");
        }
        if (power.sleepMicrowatts() == 0) {
            assumptions.add("Sleep is left out, though it often costs the most; set sleepMicrowatts in the profile.");
        }
        assumptions.add("Sensors, receiving, retries, the transport's own headers and self-discharge are left out.");
        return assumptions;
    }
}
