package org.ubipri.prisec.selection;

import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.selection.internal.device.Hardware;
import org.ubipri.prisec.selection.internal.device.SuiteSet;
import org.ubipri.prisec.selection.internal.profile.HardwareDetection;
import org.ubipri.prisec.selection.internal.profile.ProfileDocuments;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.suite.Suite;

/** What selection needs to know about a device: its processor, memory, battery, radio and suites. Immutable. */
public final class DeviceProfile {
    private final Hardware device;
    private final int hash;

    DeviceProfile(Hardware device) {
        this.device = device;
        this.hash = device.hashCode();
    }

    /** A profile that ships with PRISEC, such as {@code raspberry-pi-4}. */
    public static DeviceProfile builtIn(String id) {
        return new DeviceProfile(ProfileDocuments.builtIn(id));
    }

    /** This machine: its architecture, AES instructions, memory and battery, and whether Java is on the fast path. Keep the result, as finding it reads files. */
    public static DeviceProfile detect() {
        return new DeviceProfile(HardwareDetection.detect().running(Implementation.ofThisProcess()));
    }

    /** Reads a profile; {@code {"architecture": "armv8", "aesInstructions": true}} is enough. */
    public static DeviceProfile parse(String json) {
        return new DeviceProfile(ProfileDocuments.read(Json.parse(json)));
    }

    /** The id of the built-in profile that this is or adjusts. */
    public Optional<String> base() {
        return device.base().isEmpty() ? Optional.empty() : Optional.of(device.base());
    }

    /** What the device implements. */
    public Set<Suite> suites() {
        return device.suites().toSet();
    }

    /** The same device with only those of its suites that are among these. */
    public DeviceProfile withSuites(Set<Suite> suites) {
        return new DeviceProfile(device.narrowedTo(SuiteSet.of(suites)));
    }

    public String toJson() {
        return Json.write(ProfileDocuments.write(device));
    }

    Hardware device() {
        return device;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DeviceProfile that && device.equals(that.device);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return toJson();
    }
}
