package org.ubipri.prisec.selection;

import org.ubipri.prisec.selection.internal.cost.Study;
import org.ubipri.prisec.selection.internal.decision.Decision;
import org.ubipri.prisec.selection.internal.device.Hardware;
import org.ubipri.prisec.selection.internal.policy.PolicyRules;
import org.ubipri.prisec.spi.ModuleApi;

/**
 * Converts between this package's types and the model inside them, for {@code selection.spi}.
 *
 * @hidden
 */
@ModuleApi
@SuppressWarnings("InvalidBlockTag") // Javadoc has known @hidden since Java 9
public final class SelectionModel {
    private SelectionModel() {}

    public static Policy policy(PolicyRules rules) {
        return new Policy(rules);
    }

    public static PolicyRules rules(Policy policy) {
        return policy.rules();
    }

    public static DeviceProfile profile(Hardware device) {
        return new DeviceProfile(device);
    }

    public static Hardware device(DeviceProfile profile) {
        return profile.device();
    }

    public static boolean isMicrocontroller(DeviceProfile profile) {
        return device(profile).architecture().isMicrocontroller();
    }

    public static Study study(Calibration calibration) {
        return calibration.study();
    }

    public static Decision decision(Selection selection) {
        return selection.decision();
    }
}
