package org.ubipri.prisec.spi.util;

/** When a battery counts as low. The two marks lie far apart, so a reading that wavers around either changes nothing. */
public final class BatteryThresholds {
    public static final int LOW_PERCENT = 20;
    private static final int RECOVERED_PERCENT = 35;

    private BatteryThresholds() {}

    public static boolean isLow(int percent, boolean wasLow) {
        return wasLow ? percent < RECOVERED_PERCENT : percent <= LOW_PERCENT;
    }
}
