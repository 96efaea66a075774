package org.ubipri.prisec.selection.internal.device;

/**
 * What a profile says about a device. An empty text or a zero means that it is not stated.
 *
 * @param base the built-in profile that this is, or that it adjusts
 * @param platform the hardware in the evidence that this is
 */
public record Hardware(
        String base,
        String name,
        Architecture architecture,
        boolean aesInstructions,
        String platform,
        long clockMhz,
        long ramBytes,
        long flashBytes,
        Power power,
        Radio radio,
        long maxFrameBytes,
        SuiteSet suites) {

    public Hardware narrowedTo(SuiteSet allowed) {
        return new Hardware(
                base,
                name,
                architecture,
                aesInstructions,
                platform,
                clockMhz,
                ramBytes,
                flashBytes,
                power,
                radio,
                maxFrameBytes,
                suites.and(allowed));
    }

    /** What to call it in a sentence. */
    public String label() {
        if (!base.isEmpty()) {
            return base;
        }
        return architecture == Architecture.OTHER ? "this device" : "this " + architecture + " device";
    }
}
