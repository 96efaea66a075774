package org.ubipri.prisec.selection.internal.screening;

import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.ubipri.prisec.selection.internal.cost.Quantity;
import org.ubipri.prisec.selection.internal.cost.Study;
import org.ubipri.prisec.selection.internal.device.Hardware;
import org.ubipri.prisec.selection.internal.device.SuiteSet;
import org.ubipri.prisec.selection.internal.request.SelectionContext;
import org.ubipri.prisec.selection.spi.evidence.Evidence;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.suite.Strength;
import org.ubipri.prisec.suite.Suite;

/** Finds the suites that are possible, and says what stands in the way of the others. */
public final class Screening {
    /** In the order of the checks, so a later obstacle is nearer to success. */
    private enum Obstacle {
        TOO_WEAK,
        DENIED,
        NOT_IMPLEMENTED,
        NOT_SHARED,
        PAYLOAD,
        FLASH,
        FRAME,
        RAM,
        NONE
    }

    private final SelectionContext context;
    private final Hardware device;
    private final Strength minimum;
    private final SuiteSet denied;
    private final Footprint flash;
    private final Footprint ram;

    public Screening(SelectionContext context, Strength minimum, SuiteSet denied) {
        this.context = context;
        this.minimum = minimum;
        this.denied = denied;
        device = context.device;
        flash = new Footprint(context.evidence, Quantity.FLASH_BYTES);
        ram = new Footprint(context.evidence, Quantity.RAM_BYTES);
    }

    /** For each suite, the longest envelope that passes the checks of frames and RAM. */
    public static ToLongFunction<Suite> largestFrame(SelectionContext context) {
        Hardware device = context.device;
        Footprint ram = new Footprint(context.evidence, Quantity.RAM_BYTES);
        return suite -> Math.min(
                device.maxFrameBytes() > 0 ? device.maxFrameBytes() : Long.MAX_VALUE,
                device.ramBytes() > 0 ? Math.max(0, device.ramBytes() - ram.bytes(suite)) : Long.MAX_VALUE);
    }

    public List<Suite> possible() {
        return stoppedBy(Obstacle.NONE);
    }

    public String whyImpossible(Suite suite) {
        return switch (obstacle(suite)) {
            case TOO_WEAK ->
                suite.keyBits() < minimum.keyBits()
                        ? "its " + suite.keyBits() + "-bit key is below the minimum of " + minimum.keyBits()
                        : "its " + suite.tagBits() + "-bit tag is below the minimum of " + minimum.tagBits();
            case DENIED -> "the policy denies it";
            case NOT_IMPLEMENTED -> "the device does not implement it";
            case NOT_SHARED -> "the channel, or a device that reads it, does not take it";
            case PAYLOAD -> "it seals at most " + suite.maxPayloadBytes() + " bytes, not " + context.bytes;
            case FLASH ->
                needs(flash, suite) + flash.bytes(suite) + " bytes of flash, and the device has " + device.flashBytes();
            case FRAME ->
                "it needs a frame of " + context.envelopeBytes(suite) + " bytes (" + context.bytes
                        + " of payload, " + suite.tagBits() / 8 + " of tag, up to " + SelectionContext.HEADER_BYTES
                        + " of header), and maxFrameBytes is " + device.maxFrameBytes();
            case RAM ->
                needs(ram, suite) + ramBytes(suite) + " bytes of RAM with the message, and the device has "
                        + device.ramBytes();
            case NONE -> throw new IllegalArgumentException(suite + " is possible");
        };
    }

    /** For when nothing is possible: what stopped the suites that came nearest, and what would help. */
    public String remedy() {
        Obstacle furthest =
                Collections.max(SuiteSet.IN_ORDER.stream().map(this::obstacle).collect(Collectors.toList()));
        List<Suite> nearest = stoppedBy(furthest);
        String names = Names.join(nearest);
        ToLongFunction<Suite> need = switch (furthest) {
            case FLASH -> flash::bytes;
            case RAM -> this::ramBytes;
            default -> context::envelopeBytes;
        };
        Suite best = Collections.min(nearest, Comparator.comparingLong(need));
        String shortfall = best + " comes nearest, but " + whyImpossible(best) + "; ";
        return switch (furthest) {
            case TOO_WEAK, DENIED, NONE -> "the policy denies every such suite; allow one of " + names;
            case NOT_IMPLEMENTED ->
                device.label() + " implements no such suite that the policy allows; give it one of " + names
                        + ", or use it at a level that needs less";
            case NOT_SHARED ->
                "the channel and its readers take none of those that " + device.label()
                        + " implements; have them take one of " + names;
            case PAYLOAD -> shortfall + "send less at a time, or allow a suite with a longer limit";
            case FLASH ->
                shortfall
                        + "use a device with more flash, or leave out flashBytes if its firmware already has the suite";
            case FRAME -> shortfall + "send less at a time, or use a link with larger frames";
            case RAM -> shortfall + "send less at a time, or use a device with more RAM";
        };
    }

    private List<Suite> stoppedBy(Obstacle obstacle) {
        return SuiteSet.IN_ORDER.stream()
                .filter(suite -> obstacle(suite) == obstacle)
                .collect(Collectors.toList());
    }

    private Obstacle obstacle(Suite suite) {
        if (!suite.strength().meets(minimum)) {
            return Obstacle.TOO_WEAK;
        }
        if (denied.contains(suite)) {
            return Obstacle.DENIED;
        }
        if (!device.suites().contains(suite)) {
            return Obstacle.NOT_IMPLEMENTED;
        }
        if (!context.input.among().contains(suite)) {
            return Obstacle.NOT_SHARED;
        }
        if (context.bytes > suite.maxPayloadBytes()) {
            return Obstacle.PAYLOAD;
        }
        if (exceeds(flash.bytes(suite), device.flashBytes())) {
            return Obstacle.FLASH;
        }
        if (exceeds(context.envelopeBytes(suite), device.maxFrameBytes())) {
            return Obstacle.FRAME;
        }
        return exceeds(ramBytes(suite), device.ramBytes()) ? Obstacle.RAM : Obstacle.NONE;
    }

    private long ramBytes(Suite suite) {
        return ram.bytes(suite) + context.envelopeBytes(suite);
    }

    private static boolean exceeds(long needed, long limit) {
        return limit > 0 && needed > limit;
    }

    private static String needs(Footprint footprint, Suite suite) {
        return footprint.isAssumed(suite) ? "it is assumed, for want of a figure, to need " : "it needs ";
    }

    /**
     * The least memory that each suite is known to fit in, on the nearest platform with figures. A suite with no figure
     * is assumed to need as much as the largest that has one, so that being unmeasured is no way to fit.
     */
    private static final class Footprint {
        private final Map<Suite, Long> smallest = new EnumMap<>(Suite.class);
        private final long largest;

        Footprint(List<Evidence> nearest, Quantity quantity) {
            for (int i = 0; i < nearest.size() && smallest.isEmpty(); i++) {
                for (Study study : nearest.get(i).studies()) {
                    study.costsIn(quantity)
                            .forEach((suite, cost) ->
                                    smallest.merge(suite, (long) cost.curve().at(0), Math::min));
                }
            }
            largest = smallest.isEmpty() ? 0 : Collections.max(smallest.values());
        }

        long bytes(Suite suite) {
            return smallest.getOrDefault(suite, largest);
        }

        boolean isAssumed(Suite suite) {
            return largest > 0 && !smallest.containsKey(suite);
        }
    }
}
