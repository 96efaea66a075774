package org.ubipri.prisec.selection;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.internal.device.SuiteSet;
import org.ubipri.prisec.selection.internal.request.CostObjective;
import org.ubipri.prisec.selection.internal.request.SelectionInput;
import org.ubipri.prisec.spi.util.BatteryThresholds;
import org.ubipri.prisec.suite.Suite;

/** Everything that a decision depends on, apart from the policy. Immutable: each {@code with} method gives a copy. */
public final class SelectionRequest {
    private final DeviceProfile profile;
    private final AccessLevel level;
    private final EnvironmentType environmentType;
    private final int bytes;
    private final @Nullable Objective objective;
    private final int battery;
    private final SuiteSet among;
    private final @Nullable Duration interval;
    private final List<Calibration> calibrations;

    private SelectionRequest(
            DeviceProfile profile,
            AccessLevel level,
            EnvironmentType environmentType,
            int bytes,
            @Nullable Objective objective,
            int battery,
            SuiteSet among,
            @Nullable Duration interval,
            List<Calibration> calibrations) {
        this.profile = Objects.requireNonNull(profile, "profile");
        this.level = Objects.requireNonNull(level, "level");
        this.environmentType = Objects.requireNonNull(environmentType, "environmentType");
        this.bytes = bytes;
        this.objective = objective;
        this.battery = battery;
        this.among = among;
        this.interval = interval;
        this.calibrations = calibrations;
    }

    public static SelectionRequest of(DeviceProfile profile, AccessLevel level, EnvironmentType environmentType) {
        return new SelectionRequest(profile, level, environmentType, 0, null, 100, SuiteSet.ALL, null, List.of());
    }

    /** The usual payload size. With 0, the default, a size that is usual for the device and fits it is assumed. */
    public SelectionRequest withBytes(int bytes) {
        if (bytes < 0) {
            throw new InvalidInputException("bytes", "expected 0 or more, not " + bytes);
        }
        return new SelectionRequest(
                profile, level, environmentType, bytes, objective, battery, among, interval, calibrations);
    }

    /** The default is energy for a device on a battery, and latency for any other. */
    public SelectionRequest withObjective(Objective objective) {
        Objects.requireNonNull(objective, "objective");
        return new SelectionRequest(
                profile, level, environmentType, bytes, objective, battery, among, interval, calibrations);
    }

    /** The charge left. At 20% or less the objective is energy, whatever was asked. */
    public SelectionRequest withBattery(int percent) {
        if (percent < 0 || percent > 100) {
            throw new InvalidInputException("battery", "expected a percentage from 0 to 100, not " + percent);
        }

        return new SelectionRequest(
                profile, level, environmentType, bytes, objective, percent, among, interval, calibrations);
    }

    /** Leaves only these suites to choose from, such as those that every reader implements. Each call narrows. */
    public SelectionRequest among(Set<Suite> suites) {
        SuiteSet left = among.and(SuiteSet.of(suites));
        return new SelectionRequest(
                profile, level, environmentType, bytes, objective, battery, left, interval, calibrations);
    }

    /** The time between messages. The answer's JSON then has an estimate of battery life. */
    public SelectionRequest withInterval(Duration interval) {
        if (interval.compareTo(Duration.ofMillis(1)) < 0 || interval.compareTo(Duration.ofDays(365)) > 0) {
            throw new InvalidInputException("interval", "expected a time from a millisecond to a year");
        }
        return new SelectionRequest(
                profile, level, environmentType, bytes, objective, battery, among, interval, calibrations);
    }

    /**
     * The suites that were timed on the device trade places by those times, and the others keep theirs. A later call's
     * calibration is laid over an earlier one's in the same way.
     */
    public SelectionRequest withCalibration(Calibration calibration) {
        List<Calibration> all = new ArrayList<>(calibrations);
        all.add(Objects.requireNonNull(calibration, "calibration"));
        return new SelectionRequest(profile, level, environmentType, bytes, objective, battery, among, interval, all);
    }

    /** The same, but a battery that was low stays low until it has clearly recovered. */
    SelectionRequest after(SelectionInput earlier) {
        return BatteryThresholds.isLow(battery, earlier.lowBattery()) ? withBattery(0) : this;
    }

    SelectionInput input() {
        return new SelectionInput(
                profile.device(),
                level,
                environmentType,
                bytes,
                objective == null ? null : CostObjective.valueOf(objective.name()),
                BatteryThresholds.isLow(battery, false),
                among,
                interval,
                calibrations.stream().map(Calibration::study).collect(Collectors.toList()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SelectionRequest that
                && level == that.level
                && environmentType == that.environmentType
                && bytes == that.bytes
                && objective == that.objective
                && battery == that.battery
                && among.equals(that.among)
                && profile.equals(that.profile)
                && Objects.equals(interval, that.interval)
                && calibrations.equals(that.calibrations);
    }

    @Override
    public int hashCode() {
        return Objects.hash(profile, level, environmentType, bytes, objective, battery, among, interval, calibrations);
    }
}
