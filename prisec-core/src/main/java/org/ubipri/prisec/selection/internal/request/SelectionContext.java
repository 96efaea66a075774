package org.ubipri.prisec.selection.internal.request;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.selection.internal.device.Hardware;
import org.ubipri.prisec.selection.internal.device.Radio;
import org.ubipri.prisec.selection.spi.evidence.ArchitectureDefaults;
import org.ubipri.prisec.selection.spi.evidence.Evidence;
import org.ubipri.prisec.selection.spi.evidence.MeasuredImplementation;
import org.ubipri.prisec.selection.spi.evidence.MeasuredPlatform;
import org.ubipri.prisec.selection.spi.evidence.RadioCost;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.suite.Suite;

/** A request with everything that it leaves open filled in. */
public final class SelectionContext {
    /** The type byte, a key id below 2^35, and a counter that has run to the end of its key. */
    public static final int HEADER_BYTES = 10;

    /** The key's age, which a proven message has in its header too. */
    public static final int AGE_BYTES = 3;

    private static final int LONGEST_TAG_BYTES = 16;
    private static final Duration KEY_LIFE = Duration.ofHours(24);
    private static final Duration USUAL_INTERVAL = Duration.ofMinutes(1);

    public final SelectionInput input;
    public final Hardware device;
    public final int bytes;
    public final CostObjective objective;
    public final @Nullable RadioCost radio;
    public final double activeMilliwatts;
    public final double messagesPerKey;

    /** The figures of the implementation that the device runs, if there are any. */
    public final @Nullable Evidence ofImplementation;

    /** Whether those figures are for the device's AES engine. */
    public final boolean countsEngine;

    /** Those figures, then the device's own platform if it names one, then the platforms like it. */
    public final List<Evidence> evidence;

    public SelectionContext(SelectionInput input) {
        this.input = input;
        device = input.device();
        ArchitectureDefaults defaults = ArchitectureDefaults.of(device.architecture());
        bytes = input.bytes() > 0 ? input.bytes() : usualBytes(device, defaults);
        objective = objectiveOf(input);
        radio = device.radio() == Radio.NONE
                ? null
                : RadioCost.of(device.radio()).orElse(null);
        long stated = device.power().activeMilliwatts();
        activeMilliwatts = stated > 0 ? (double) stated : defaults.activeMilliwatts();
        Duration interval = input.interval() == null ? USUAL_INTERVAL : input.interval();
        messagesPerKey = Math.max(1, (double) KEY_LIFE.toMillis() / interval.toMillis());
        MeasuredPlatform similar = device.aesInstructions() ? defaults.similarWithAes() : defaults.similarWithoutAes();
        evidence = new ArrayList<>(Evidence.nearest(device.platform().isEmpty() ? similar.id() : device.platform()));
        ofImplementation = MeasuredImplementation.of(device);
        countsEngine = ofImplementation != null
                && ofImplementation.studies().get(0).implementation().endsWith(MeasuredImplementation.WITH_ENGINE);
        if (countsEngine) {
            // The other studies ran AES in software, so they must not even break a tie.
            evidence.clear();
            evidence.add(ofImplementation);
        } else if (ofImplementation != null && !evidence.get(0).studies().containsAll(ofImplementation.studies())) {
            evidence.add(0, ofImplementation);
        }
    }

    public long envelopeBytes(Suite suite) {
        return (long) HEADER_BYTES + bytes + suite.tagBits() / 8;
    }

    public double radioMicrojoules(Suite suite) {
        return radioMicrojoules(envelopeBytes(suite));
    }

    public double radioMicrojoules(long frameBytes) {
        return radio == null ? 0 : radio.microjoules().at((double) frameBytes);
    }

    public double radioNanos(Suite suite) {
        return radioNanos(envelopeBytes(suite));
    }

    public double radioNanos(long frameBytes) {
        return radio == null ? 0 : radio.nanos().at((double) frameBytes);
    }

    /** Whether a suite whose cipher is cheaper is still cheaper once sent, however small its lead. */
    public boolean radioCannotReverse(Suite cheaper, Suite dearer) {
        return radio == null || cheaper.tagBits() <= dearer.tagBits();
    }

    public boolean isOwn(MeasuredPlatform platform) {
        return platform.id().equals(device.platform());
    }

    public String activePowerAssumption() {
        return "The processor is assumed to draw " + Amounts.number(activeMilliwatts)
                + " mW while it works. No source measures this; set activeMilliwatts in the profile.";
    }

    private static CostObjective objectiveOf(SelectionInput input) {
        if (input.objective() != null && !input.lowBattery()) {
            return input.objective();
        }
        return input.lowBattery() || input.device().power().onBattery() ? CostObjective.ENERGY : CostObjective.LATENCY;
    }

    private static int usualBytes(Hardware device, ArchitectureDefaults defaults) {
        long bytes = defaults.usualBytes();
        if (device.maxFrameBytes() > 0) {
            bytes = Math.min(bytes, device.maxFrameBytes() - HEADER_BYTES - LONGEST_TAG_BYTES);
        }
        if (device.ramBytes() > 0) {
            bytes = Math.min(bytes, device.ramBytes() / 4);
        }
        return (int) Math.max(1, bytes);
    }
}
