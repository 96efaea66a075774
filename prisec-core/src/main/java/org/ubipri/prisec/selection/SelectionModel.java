package org.ubipri.prisec.selection;

import java.util.List;
import org.ubipri.prisec.selection.internal.cost.Study;
import org.ubipri.prisec.selection.internal.decision.Decision;
import org.ubipri.prisec.selection.internal.device.Hardware;
import org.ubipri.prisec.selection.internal.policy.PolicyRules;
import org.ubipri.prisec.selection.internal.request.SelectionInput;
import org.ubipri.prisec.spi.ModuleApi;
import org.ubipri.prisec.suite.Suite;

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

    public static SelectionInput input(SelectionRequest request) {
        return request.input();
    }

    public static Study study(Calibration calibration) {
        return calibration.study();
    }

    /** The suites that costs decide among, best first: the possible ones, or only the one that the policy pins. */
    public static List<Suite> contenders(Selection selection) {
        Decision decision = selection.decision();
        return decision.isPinned() ? List.of(decision.suite()) : decision.order;
    }

    /** The payload size that it was made for, which is assumed if the request gave none. */
    public static int bytes(Selection selection) {
        return selection.decision().context.bytes;
    }

    public static Decision decision(Selection selection) {
        return selection.decision();
    }
}
