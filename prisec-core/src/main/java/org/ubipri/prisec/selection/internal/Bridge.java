package org.ubipri.prisec.selection.internal;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.Selection;

/** Takes PRISEC's own code between the public types and the model inside them, which they do not show. */
public abstract class Bridge {
    private static volatile @Nullable Bridge installed;

    public static Bridge get() {
        // Loading Policy installs the bridge.
        Objects.requireNonNull(Policy.defaults());
        return Objects.requireNonNull(installed);
    }

    public static void install(Bridge bridge) {
        installed = bridge;
    }

    public abstract Policy policy(Rules rules);

    public abstract Rules rules(Policy policy);

    public abstract DeviceProfile profile(Hardware device);

    public abstract Hardware device(DeviceProfile profile);

    public abstract List<Timing> timings(Calibration calibration);

    public abstract Decision decision(Selection selection);
}
