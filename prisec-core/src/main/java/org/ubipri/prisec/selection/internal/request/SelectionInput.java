package org.ubipri.prisec.selection.internal.request;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.internal.cost.Study;
import org.ubipri.prisec.selection.internal.device.Hardware;
import org.ubipri.prisec.selection.internal.device.SuiteSet;

/**
 * A request as the engine reads it.
 *
 * @param bytes 0 if not known
 * @param interval the time between messages, if known
 * @param measuredHere the device's calibrations, the most trusted last
 */
public record SelectionInput(
        Hardware device,
        AccessLevel level,
        EnvironmentType environmentType,
        int bytes,
        @Nullable CostObjective objective,
        boolean lowBattery,
        SuiteSet among,
        @Nullable Duration interval,
        List<Study> measuredHere) {
    /** At the device's usual payload size and objective, with a full battery. */
    public static SelectionInput usual(
            Hardware device, AccessLevel level, EnvironmentType type, List<Study> measuredHere) {
        return new SelectionInput(device, level, type, 0, null, false, SuiteSet.ALL, null, measuredHere);
    }
}
