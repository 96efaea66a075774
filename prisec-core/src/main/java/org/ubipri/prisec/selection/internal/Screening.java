package org.ubipri.prisec.selection.internal;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.ubipri.prisec.selection.internal.evidence.Quantity;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.suite.Strength;
import org.ubipri.prisec.suite.Suite;

/** Finds the suites that are possible, and says what stands in the way of the others. */
final class Screening {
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

    private final Situation situation;
    private final Hardware device;
    private final Strength minimum;
    private final SuiteSet denied;
    private final Footprint flash;
    private final Footprint ram;

    Screening(Situation situation, Strength minimum, SuiteSet denied) {
        this.situation = situation;
        this.minimum = minimum;
        this.denied = denied;
        device = situation.device;
        flash = new Footprint(situation.evidence, Quantity.FLASH_BYTES);
        ram = new Footprint(situation.evidence, Quantity.RAM_BYTES);
    }

    List<Suite> possible() {
        return stoppedBy(Obstacle.NONE);
    }

    String whyImpossible(Suite suite) {
        return switch (obstacle(suite)) {
            case TOO_WEAK ->
                suite.keyBits() < minimum.keyBits()
                        ? "its " + suite.keyBits() + "-bit key is below the minimum of " + minimum.keyBits()
                        : "its " + suite.tagBits() + "-bit tag is below the minimum of " + minimum.tagBits();
            case DENIED -> "the policy denies it";
            case NOT_IMPLEMENTED -> "the device does not implement it";
            case NOT_SHARED -> "the channel, or a device that reads it, does not take it";
            case PAYLOAD -> "it seals at most " + suite.maxPayloadBytes() + " bytes, not " + situation.bytes;
            case FLASH ->
                needs(flash, suite) + flash.bytes(suite) + " bytes of flash, and the device has " + device.flashBytes();
            case FRAME ->
                "it needs a frame of " + situation.envelopeBytes(suite) + " bytes (" + situation.bytes
                        + " of payload, " + suite.tagBits() / 8 + " of tag, up to " + Situation.HEADER_BYTES
                        + " of header), and maxFrameBytes is " + device.maxFrameBytes();
            case RAM ->
                needs(ram, suite) + ramBytes(suite) + " bytes of RAM with the message, and the device has "
                        + device.ramBytes();
            case NONE -> throw new IllegalArgumentException(suite + " is possible");
        };
    }

    /** For when nothing is possible: what stopped the suites that came nearest, and what would help. */
    String remedy() {
        Obstacle furthest =
                Collections.max(Ranking.SUITES.stream().map(this::obstacle).collect(Collectors.toList()));
        List<Suite> nearest = stoppedBy(furthest);
        String names = Names.join(nearest);
        Suite best = Collections.min(
                nearest,
                Comparator.comparingLong(
                        furthest == Obstacle.FLASH
                                ? flash::bytes
                                : furthest == Obstacle.RAM ? this::ramBytes : situation::envelopeBytes));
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
        return Ranking.SUITES.stream()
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
        if (!situation.question.among().contains(suite)) {
            return Obstacle.NOT_SHARED;
        }
        if (situation.bytes > suite.maxPayloadBytes()) {
            return Obstacle.PAYLOAD;
        }
        if (exceeds(flash.bytes(suite), device.flashBytes())) {
            return Obstacle.FLASH;
        }
        if (exceeds(situation.envelopeBytes(suite), device.maxFrameBytes())) {
            return Obstacle.FRAME;
        }
        return exceeds(ramBytes(suite), device.ramBytes()) ? Obstacle.RAM : Obstacle.NONE;
    }

    private long ramBytes(Suite suite) {
        return ram.bytes(suite) + situation.envelopeBytes(suite);
    }

    private static boolean exceeds(long needed, long limit) {
        return limit > 0 && needed > limit;
    }

    private static String needs(Footprint footprint, Suite suite) {
        return footprint.isAssumed(suite) ? "it is assumed, for want of a figure, to need " : "it needs ";
    }
}
