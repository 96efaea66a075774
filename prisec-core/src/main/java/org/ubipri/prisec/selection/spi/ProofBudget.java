package org.ubipri.prisec.selection.spi;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.SelectionModel;
import org.ubipri.prisec.selection.internal.device.Radio;
import org.ubipri.prisec.selection.internal.request.SelectionContext;
import org.ubipri.prisec.selection.internal.request.SelectionInput;
import org.ubipri.prisec.selection.internal.screening.Screening;
import org.ubipri.prisec.spi.util.LruMap;
import org.ubipri.prisec.suite.Suite;

/** What a device's profile says about the proofs that it can afford. */
public final class ProofBudget {
    /** A plain header, and the age of a key up to 24 days. */
    public static final int HEADER_BYTES = SelectionContext.HEADER_BYTES + SelectionContext.AGE_BYTES;

    /** More than any envelope, so that all large devices count as alike. */
    public static final int UNLIMITED = 1 << 25;

    private static final Map<DeviceProfile, int[]> KNOWN = Collections.synchronizedMap(new LruMap<>(256));

    private ProofBudget() {}

    /** The longest envelope that fits its link's frames and its RAM. */
    public static int frameBytes(DeviceProfile profile, Suite suite) {
        return KNOWN.computeIfAbsent(profile, ProofBudget::frameBytesBySuite)[suite.ordinal()];
    }

    /** Whether sending bytes costs it more than computing does. */
    public static boolean hasSlowRadio(DeviceProfile profile) {
        Radio radio = SelectionModel.device(profile).radio();
        return radio != Radio.NONE && radio != Radio.WIFI;
    }

    private static int[] frameBytesBySuite(DeviceProfile profile) {
        SelectionInput usual = SelectionInput.usual(
                SelectionModel.device(profile), AccessLevel.ADMIN, EnvironmentType.PRIVATE, List.of());
        ToLongFunction<Suite> largest = Screening.largestFrame(new SelectionContext(usual));
        int[] bytes = new int[Suite.values().length];
        for (Suite suite : Suite.values()) {
            bytes[suite.ordinal()] = (int) Math.min(largest.applyAsLong(suite), UNLIMITED);
        }
        return bytes;
    }
}
