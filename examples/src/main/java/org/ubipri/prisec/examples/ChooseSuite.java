package org.ubipri.prisec.examples;

import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Selection;
import org.ubipri.prisec.selection.Selector;

/** A decision and its reasons, with no server. Takes a built-in profile's id, or nothing for this machine. */
public final class ChooseSuite {
    private ChooseSuite() {}

    public static void main(String[] args) {
        DeviceProfile device = args.length == 0 ? DeviceProfile.detect() : DeviceProfile.builtIn(args[0]);
        Selection choice = Selector.standard().select(device, AccessLevel.ADVANCED, EnvironmentType.PUBLIC);

        System.out.println(choice.why());
        for (Selection.Candidate candidate : choice.candidates()) {
            System.out.println("  " + candidate.suite() + ": " + candidate.reason());
        }
    }
}
