package org.ubipri.prisec.selection.spi;

import java.util.List;
import java.util.Map;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.SelectionModel;
import org.ubipri.prisec.selection.internal.device.Hardware;
import org.ubipri.prisec.selection.internal.profile.ProfileDocuments;
import org.ubipri.prisec.spi.protocol.Implementation;

/** A profile inside another document: a built-in id, or an object. */
public final class ProfileFormat {
    private ProfileFormat() {}

    public static List<String> builtInIds() {
        return ProfileDocuments.builtInIds();
    }

    public static DeviceProfile read(Object idOrTree) {
        return SelectionModel.profile(ProfileDocuments.read(idOrTree));
    }

    public static DeviceProfile running(DeviceProfile profile, Implementation implementation) {
        return SelectionModel.profile(SelectionModel.device(profile).running(implementation));
    }

    /** Without its name and its suites, so that devices which pay alike for every suite have equal profiles. */
    public static DeviceProfile costsOnly(DeviceProfile profile) {
        return SelectionModel.profile(SelectionModel.device(profile).costsOnly());
    }

    public static boolean isOnBattery(DeviceProfile profile) {
        return SelectionModel.device(profile).power().onBattery();
    }

    /** An adjusted built-in profile is written as its differences, so that it follows corrections to its base. */
    public static Object write(DeviceProfile profile) {
        Hardware device = SelectionModel.device(profile);
        Map<String, Object> document = ProfileDocuments.write(device);
        if (device.base().isEmpty()) {
            return document;
        }
        Hardware base = ProfileDocuments.builtIn(device.base());
        Map<String, Object> inherited = ProfileDocuments.write(base);
        inherited.remove("base");
        if (device.power().batteryMah() != base.power().batteryMah()) {
            inherited.remove("onBattery");
        }
        document.entrySet().removeAll(inherited.entrySet());
        return device.equals(base) ? device.base() : document;
    }
}
