package org.ubipri.prisec.keys.spi.store;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.suite.Suite;

/**
 * All that decides what each suite costs a device. Devices that fare alike have equal ones, so thousands are as quick to
 * allow for as one.
 *
 * @param suites those that it can be given
 * @param calibratedDevice the device's id if it has a calibration of its own
 */
public record CostProfile(
        DeviceProfile profile,
        Set<Suite> suites,
        boolean lowBattery,
        @Nullable String calibratedDevice) {
    public CostProfile {
        profile = ProfileFormat.costsOnly(profile);
    }

    public boolean isOnBattery() {
        return lowBattery || ProfileFormat.isOnBattery(profile);
    }

    /** Whether the two differ at most in the implementation and the battery that a client reports. */
    public boolean isSameHardwareAs(CostProfile other) {
        return unreported().equals(other.unreported());
    }

    private CostProfile unreported() {
        return new CostProfile(ProfileFormat.running(profile, Implementation.UNKNOWN), suites, false, calibratedDevice);
    }
}
