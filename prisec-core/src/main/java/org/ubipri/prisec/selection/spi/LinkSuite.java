package org.ubipri.prisec.selection.spi;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.SelectionModel;
import org.ubipri.prisec.selection.internal.device.Hardware;
import org.ubipri.prisec.selection.internal.ranking.Ranking;
import org.ubipri.prisec.selection.internal.request.SelectionContext;
import org.ubipri.prisec.selection.internal.request.SelectionInput;
import org.ubipri.prisec.suite.Suite;

/** The suite for a device's link to the key service. */
public final class LinkSuite {
    private static final Comparator<Suite> BY_STRENGTH =
            Comparator.comparingInt(Suite::keyBits).thenComparingInt(Suite::tagBits);

    /** Every common cryptographic library has these, so a client in any language can use them. */
    private static final Set<Suite> COMMON =
            EnumSet.of(Suite.AES_128_GCM, Suite.AES_192_GCM, Suite.AES_256_GCM, Suite.CHACHA20_POLY1305);

    private LinkSuite() {}

    /**
     * The longest key, then the longest tag, that the device implements and the policy allows, and the cheapest among
     * equals. A link carries little, so a common suite comes before a cheaper one, except on a microcontroller.
     *
     * @throws PrisecException with the reason NO_SUITE if there is none
     */
    public static Suite choose(Policy policy, DeviceProfile profile) {
        Hardware device = SelectionModel.device(profile);
        List<Suite> usable = new ArrayList<>(profile.suites());
        usable.removeIf(suite -> !policy.allows(suite));
        if (usable.isEmpty()) {
            throw new PrisecException(
                    Reason.NO_SUITE,
                    device.label() + " implements no suite that the policy allows; give it one that is not denied");
        }
        Suite strongest = Collections.max(usable, BY_STRENGTH);
        usable.removeIf(suite -> BY_STRENGTH.compare(suite, strongest) < 0);
        if (!device.architecture().isMicrocontroller() && !Collections.disjoint(usable, COMMON)) {
            usable.retainAll(COMMON);
        }
        SelectionInput usual = SelectionInput.usual(device, AccessLevel.ADMIN, EnvironmentType.PRIVATE, List.of());
        return new Ranking(new SelectionContext(usual)).order(usable).get(0);
    }
}
