package org.ubipri.prisec.selection;

import java.util.List;
import org.ubipri.prisec.selection.internal.Bridge;
import org.ubipri.prisec.selection.internal.Decision;
import org.ubipri.prisec.selection.internal.Hardware;
import org.ubipri.prisec.selection.internal.Rules;
import org.ubipri.prisec.selection.internal.Timing;

/** The end of the bridge that can see into this package. */
final class ModelBridge extends Bridge {
    @Override
    public Policy policy(Rules rules) {
        return new Policy(rules);
    }

    @Override
    public Rules rules(Policy policy) {
        return policy.rules();
    }

    @Override
    public DeviceProfile profile(Hardware device) {
        return new DeviceProfile(device);
    }

    @Override
    public Hardware device(DeviceProfile profile) {
        return profile.device();
    }

    @Override
    public List<Timing> timings(Calibration calibration) {
        return calibration.timings();
    }

    @Override
    public Decision decision(Selection selection) {
        return selection.decision();
    }
}
