package org.ubipri.prisec.keys.spi.site;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.util.BatteryThresholds;
import org.ubipri.prisec.suite.Suite;

/**
 * What is known of one issue of a device's credentials, their secrets aside. Each issue gets a new number.
 *
 * @param lowBattery what the device's reports on this link add up to
 * @param abilities what its last WRITE, READ or LISTEN said; null before the first
 * @param declared null until a request has declared suites
 * @param implementation what the client's newest run has reported
 */
public record LinkState(
        String device,
        long number,
        Suite suite,
        boolean lowBattery,
        @Nullable Abilities abilities,
        @Nullable DeclaredSuites declared,
        Implementation implementation,
        Stage stage) {

    /** A device with any link has exactly one that is current, and at most one that is next. The names are stored. */
    public enum Stage {
        CURRENT,
        /** Current, but sent in answer to an enrolment code and not used since, so the device may never have got it. */
        UNCONFIRMED,
        /** Issued by a rotation. Its first use makes it current. */
        NEXT,
        /** Replaced by a rotation. It admits nobody, and is kept while reports that came on it wait for the broker. */
        FORMER
    }

    public LinkState(String device, long number, Suite suite, boolean lowBattery, @Nullable Abilities abilities) {
        this(device, number, suite, lowBattery, abilities, null, Implementation.UNKNOWN, Stage.CURRENT);
    }

    public boolean isCurrent() {
        return stage == Stage.CURRENT || stage == Stage.UNCONFIRMED;
    }

    public LinkState at(Stage next) {
        return new LinkState(device, number, suite, lowBattery, abilities, declared, implementation, next);
    }

    public LinkState afterReporting(int batteryPercent) {
        if (!LinkRequest.isBatteryKnown(batteryPercent)) {
            return this;
        }
        boolean low = BatteryThresholds.isLow(batteryPercent, lowBattery);
        return new LinkState(device, number, suite, low, abilities, declared, implementation, stage);
    }

    public LinkState with(Abilities stated) {
        return new LinkState(device, number, suite, lowBattery, stated, declared, implementation, stage);
    }

    public LinkState declaring(@Nullable DeclaredSuites stated) {
        return new LinkState(device, number, suite, lowBattery, abilities, stated, implementation, stage);
    }

    public LinkState running(Implementation reported) {
        return new LinkState(device, number, suite, lowBattery, abilities, declared, reported, stage);
    }

    /** The described device as its client has narrowed it. What the client reports outranks the profile. */
    public DeviceProfile narrow(DeviceProfile described) {
        DeviceProfile profile = declared == null ? described : described.withSuites(declared.suites());
        return implementation == Implementation.UNKNOWN ? profile : ProfileFormat.running(profile, implementation);
    }

    /** Null if its client has said nothing, and is taken to have all that the device has. */
    public @Nullable Set<Suite> declaredSuites() {
        return declared == null ? null : declared.suites();
    }
}
