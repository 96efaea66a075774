package org.ubipri.prisec.keys.spi.site;

import org.ubipri.prisec.Reason;

/** The first check that keeps a device from writing or reading, and what would remove it. */
public record Obstacle(Check check, String problem, String remedy) {
    public enum Check {
        CHANNEL,
        CREDENTIALS,
        LEVEL,
        LISTED,
        TOPIC,
        SUITE,
        PROOF
    }

    /** What a device that meets it is told. */
    public Reason reason() {
        return switch (check) {
            case CHANNEL -> Reason.NO_CHANNEL;
            case SUITE -> Reason.NO_SUITE;
            case PROOF -> Reason.NEEDS_PROOF;
            default -> Reason.DENIED;
        };
    }

    public String describe() {
        return problem + "; " + remedy;
    }
}
