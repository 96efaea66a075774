package org.ubipri.prisec.keys.spi.store;

import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.spi.ProofBudget;
import org.ubipri.prisec.suite.Suite;

/**
 * What a listener can do with proofs. Listeners of one type fare alike, so thousands are as quick to allow for as one.
 *
 * @param frameBytes the longest envelope that it can take in any of its suites
 */
public record ListenerType(boolean verifiesSignatures, int frameBytes) {
    public static ListenerType of(DeviceAccess device, boolean verifiesSignatures) {
        DeviceProfile profile = device.device().narrowedProfile();
        int frameBytes = ProofBudget.UNLIMITED;
        for (Suite suite : profile.suites()) {
            frameBytes = Math.min(frameBytes, ProofBudget.frameBytes(profile, suite));
        }
        return new ListenerType(verifiesSignatures, frameBytes);
    }
}
