package org.ubipri.prisec.selection.internal.decision;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import org.ubipri.prisec.selection.internal.device.Power;
import org.ubipri.prisec.selection.internal.ranking.CostComparison;
import org.ubipri.prisec.selection.internal.request.SelectionContext;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.spi.text.Csv;
import org.ubipri.prisec.suite.Suite;

/**
 * How long a battery lasts if the device only seals, sends, renews its lease and sleeps, on a channel with default
 * settings and one reader.
 */
final class BatteryLife {
    private static final long USUAL_MILLIVOLTS = 3_700;
    private static final double MICROJOULES_PER_MAH_MILLIVOLT = 3_600;
    private static final double SECONDS_PER_DAY = 86_400;

    /** Past this a battery's own ageing decides, which the model knows nothing of. */
    private static final double LONGEST_DAYS = 3_650;

    /** A key in use is renewed once half of the default lease has passed. */
    private static final double RENEWAL_SECONDS = 30;

    /** A RENEW's header and body, with numbers of usual lengths. */
    private static final int RENEWAL_BYTES = 12;

    /** The gateway's and one reader's. Each takes about as long as sealing a short message. */
    private static final int PROOF_TAGS = 2;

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
        long tagBytes = decision.suite().tagBits() / 8;
        long plainBytes = context.envelopeBytes(decision.suite());
        long provenBytes = plainBytes + SelectionContext.AGE_BYTES + PROOF_TAGS * tagBytes;
        double plain = cipher + context.radioMicrojoules(plainBytes);
        double proven = (1 + PROOF_TAGS) * cipher + context.radioMicrojoules(provenBytes);
        double renewal = 2 * cipher + context.radioMicrojoules(RENEWAL_BYTES + tagBytes);
        double seconds = interval.toMillis() / 1000.0;
        long millivolts = power.batteryMillivolts() > 0 ? power.batteryMillivolts() : USUAL_MILLIVOLTS;
        double stored = MICROJOULES_PER_MAH_MILLIVOLT * power.batteryMah() * millivolts;
        DoubleUnaryOperator daysAt =
                perMessage -> stored / (perMessage / seconds + power.sleepMicrowatts()) / SECONDS_PER_DAY;
        double days = daysAt.applyAsDouble(proven + renewal / Math.ceil(RENEWAL_SECONDS / seconds));

        String life = days > LONGEST_DAYS
                ? "the battery's shelf life (over 10 years by this model)"
                : "at most " + Amounts.number(days) + " days";
        Map<String, Object> document = new LinkedHashMap<>();
        document.put(
                "summary", "Estimated battery life: " + life + ", with a message every " + Csv.digits(seconds) + " s.");
        document.put("estimatedDays", new BigDecimal(Amounts.number(Math.min(days, LONGEST_DAYS))));
        List<String> assumptions = assumptions(decision, pricing);
        assumptions.add("The proof for one reader adds " + Amounts.energy(proven - plain) + " to a message.");
        assumptions.add("Renewing a one-minute lease takes " + Amounts.energy(renewal)
                + (seconds >= RENEWAL_SECONDS ? " before each message" : " about twice a minute")
                + ". With a leaseSeconds so long that renewals do not count, the estimate is "
                + Amounts.number(Math.min(daysAt.applyAsDouble(proven), LONGEST_DAYS)) + " days.");
        assumptions.add("With neither proofs nor renewals, as for a send-only node, it is "
                + Amounts.number(Math.min(daysAt.applyAsDouble(plain), LONGEST_DAYS)) + " days.");
        assumptions.add("Sensors, receiving, retries, the transport's own headers and self-discharge are left out.");
        document.put("assumptions", assumptions);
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
        return assumptions;
    }
}
