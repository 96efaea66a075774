package org.ubipri.prisec.selection.internal.device;

import org.ubipri.prisec.spi.protocol.Implementation;

/**
 * What a profile says about a device. An empty text or a zero means that it is not stated.
 *
 * @param base the built-in profile that this is, or that it adjusts
 * @param aesEngine whether its firmware gives the C library an AES peripheral
 * @param platform the hardware in the evidence that this is
 */
public record Hardware(
        String base,
        String name,
        Architecture architecture,
        boolean aesInstructions,
        boolean aesEngine,
        Implementation implementation,
        String platform,
        long clockMhz,
        long ramBytes,
        long flashBytes,
        Power power,
        Radio radio,
        long maxFrameBytes,
        SuiteSet suites) {

    public Hardware narrowedTo(SuiteSet allowed) {
        return with(name, implementation, suites.and(allowed));
    }

    public Hardware running(Implementation code) {
        return with(name, code, suites);
    }

    /** Without what has no bearing on costs, so that devices which fare alike are equal. */
    public Hardware costsOnly() {
        return with("", implementation, SuiteSet.ALL);
    }

    private Hardware with(String newName, Implementation newImplementation, SuiteSet newSuites) {
        return new Hardware(
                base,
                newName,
                architecture,
                aesInstructions,
                aesEngine,
                newImplementation,
                platform,
                clockMhz,
                ramBytes,
                flashBytes,
                power,
                radio,
                maxFrameBytes,
                newSuites);
    }

    /** What to call it in a sentence. */
    public String label() {
        if (!base.isEmpty()) {
            return base;
        }
        return architecture == Architecture.OTHER ? "this device" : "this " + architecture + " device";
    }
}
