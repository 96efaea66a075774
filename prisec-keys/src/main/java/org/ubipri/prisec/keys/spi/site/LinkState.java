package org.ubipri.prisec.keys.spi.site;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.util.BatteryThresholds;
import org.ubipri.prisec.suite.Suite;

/**
 * What is known of a device's current credentials, their secrets aside. Each issue of credentials gets a new number.
 *
 * @param lowBattery what the device's reports on this link add up to
 * @param abilities what its last WRITE, READ or LISTEN said; null before the first
 */
public record LinkState(
        String device,
        long number,
        Suite suite,
        boolean lowBattery,
        @Nullable Abilities abilities) {

    public LinkState afterReporting(int batteryPercent) {
        if (batteryPercent > 100) {
            return this;
        }
        boolean low = BatteryThresholds.isLow(batteryPercent, lowBattery);
        return new LinkState(device, number, suite, low, abilities);
    }

    public LinkState with(Abilities stated) {
        return new LinkState(device, number, suite, lowBattery, stated);
    }
}
