package org.ubipri.prisec.keys.spi;

import java.util.Iterator;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.access.ObstacleMessages;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.Rekeying;
import org.ubipri.prisec.keys.internal.link.FirstUse;
import org.ubipri.prisec.keys.spi.link.Passwords;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.LinkState.Stage;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.OscoreRecords;
import org.ubipri.prisec.keys.spi.store.SiteRecords.LinkSecrets;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.spi.LinkSuite;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.suite.Suite;

/** The part of {@link Site} that issues and ends credentials. No password is kept, so what it returns cannot be had again. */
public final class DeviceCredentials {
    private final KeyTransaction tx;
    private final Store.Transaction records;
    private final Rekeying rekeying;

    DeviceCredentials(KeyTransaction tx, Rekeying rekeying) {
        this.tx = tx;
        this.records = tx.records();
        this.rekeying = rekeying;
    }

    /** Whether the device has a link or an OSCORE context. */
    public boolean exist(String device) {
        return records.linkOf(device).isPresent() || records.oscore().of(device).isPresent();
    }

    /** Those that a rotation has issued, and that have yet to be used. */
    public Optional<LinkState> next(String device) {
        return records.linksOf(device).stream()
                .filter(link -> link.stage() == Stage.NEXT)
                .findFirst();
    }

    /** Revokes the device's links, with the keys that it wrote with, and cancels its enrolment code. */
    public DeviceSecrets issue(String device) {
        return replace(device, suiteFor(device), Stage.CURRENT);
    }

    /**
     * Returns a function that does what {@link #issue} does, for this many devices that have no link. It takes their
     * numbers at once, and within {@link Site#batch} keys follow once for them all.
     */
    public Function<String, DeviceSecrets> firstIssuer(int devices) {
        long first = records.takeDeviceNumbers(devices);
        Iterator<Long> numbers =
                LongStream.range(first, first + devices).boxed().iterator();
        return device -> {
            if (records.linkOf(device).isPresent()) {
                throw new IllegalStateException(device + " has credentials already");
            }
            cancelEnrolment(device);
            rekeying.beforeChanging(Subject.device(device));
            DeviceSecrets secrets = add(device, numbers.next(), suiteFor(device), Stage.CURRENT);
            rekeying.applyUnlessBatching();
            return secrets;
        };
    }

    /**
     * As {@link #issue}, for credentials that may not reach the device. Their first use goes into the audit trail.
     *
     * @param offered the suites that its client has, if it has said
     */
    public DeviceSecrets issueUnconfirmed(String device, Optional<Set<Suite>> offered) {
        Suite suite = offered.map(suites -> suiteAmong(device, suites).orElseThrow(() -> noneUsable(device, suites)))
                .orElseGet(() -> suiteFor(device));
        return replace(device, suite, Stage.UNCONFIRMED);
    }

    /** The current credentials work until these are first used. Those of an earlier, unfinished rotation end now. */
    public DeviceSecrets rotate(String device) {
        Optional<LinkState> current = records.linkOf(device);
        if (current.isEmpty()) {
            return issue(device);
        }
        // A routine must not bring a suite that the client lacks, unless the policy leaves no other.
        Suite suite = current.map(LinkState::declaredSuites)
                .flatMap(declared -> suiteAmong(device, declared))
                .orElseGet(() -> suiteFor(device));
        next(device).ifPresent(this::withdraw);
        return add(device, records.takeDeviceNumber(), suite, Stage.NEXT);
    }

    /** Shuts the device out: ends its links, its OSCORE context and its enrolment code. */
    public boolean revoke(String device) {
        boolean hadCode = cancelEnrolment(device);
        boolean hadContext = revokeOscore(device);
        return revokeLinks(device) || hadContext || hadCode;
    }

    /**
     * Ends credentials that a restore has brought back, and never later ones. Returns whether there were any.
     *
     * @param label the detail of the event that revoked them
     */
    public boolean revokeAgain(String device, String label) {
        Optional<LinkState> next = next(device);
        Predicate<LinkState> named = link -> label.equals(FirstUse.label(link.number()));
        if (next.filter(named).isPresent()) {
            withdraw(next.get());
            return true;
        }
        if (records.linkOf(device).filter(named).isEmpty()) {
            return false;
        }
        // A revocation names the next link first. So if that is still there, its first use is what ended this one.
        next.ifPresentOrElse(link -> FirstUse.completeRotation(tx, link), () -> revoke(device));
        return true;
    }

    public boolean hasOpenCode(String device) {
        return records.hasOpenEnrolment(device, tx.now());
    }

    /** Whether the device is meant to fetch its credentials itself, so that nothing should issue them in passing. */
    public boolean awaitEnrolment(String device) {
        return tx.site().requireDevice(device).awaitsProfile() || hasOpenCode(device);
    }

    /** Returns whether the device had a code that could still be used. */
    public boolean cancelEnrolment(String device) {
        boolean wasOpen = hasOpenCode(device);
        records.deleteEnrolment(device);
        if (wasOpen) {
            tx.audit("ENROLMENT_CANCELLED", device, null, "its code can no longer be used");
        }
        return wasOpen;
    }

    OscoreRecords.Keyed issueOscore(String device, Suite suite) {
        tx.site().requireDevice(device);
        if (!exist(device)) {
            // The scope enrol may have issued the code, and its right ends with the first credentials.
            cancelEnrolment(device);
        }
        revokeOscore(device);
        rekeying.apply();
        OscoreRecords.Keyed keyed = OscoreRecords.Keyed.random(device, records.takeDeviceNumber(), suite);
        tx.audit("OSCORE_ISSUED", device, null, FirstUse.label(keyed.context().number()) + " in " + suite);
        rekeying.beforeChanging(Subject.device(device));
        records.oscore().add(keyed);
        rekeying.apply();
        return keyed;
    }

    boolean revokeOscore(String device) {
        Optional<OscoreRecords.Context> context = records.oscore().of(device);
        context.ifPresent(ended -> revoke(
                "OSCORE_REVOKED", device, ended.number(), () -> records.oscore().delete(ended)));
        return context.isPresent();
    }

    private DeviceSecrets replace(String device, Suite suite, Stage stage) {
        cancelEnrolment(device);
        revokeLinks(device);
        rekeying.apply();
        rekeying.beforeChanging(Subject.device(device));
        DeviceSecrets secrets = add(device, records.takeDeviceNumber(), suite, stage);
        rekeying.apply();
        return secrets;
    }

    private Suite suiteFor(String device) {
        return LinkSuite.choose(
                tx.site().selector().policy(), tx.site().requireDevice(device).knownProfile());
    }

    private Optional<Suite> suiteAmong(String device, Set<Suite> offered) {
        Policy policy = tx.site().selector().policy();
        DeviceProfile profile = tx.site().requireDevice(device).knownProfile();
        return profile.suites().stream().anyMatch(suite -> offered.contains(suite) && policy.allows(suite))
                ? Optional.of(LinkSuite.choose(policy, profile.withSuites(offered)))
                : Optional.empty();
    }

    private PrisecException noneUsable(String device, Set<Suite> offered) {
        return new PrisecException(
                Reason.NO_SUITE,
                "the client has " + ObstacleMessages.inWords(offered) + ", and so none that both the policy and the"
                        + " suites of " + device + " allow; give the client one that they do, such as "
                        + suiteFor(device) + ", or change them");
    }

    private DeviceSecrets add(String device, long number, Suite suite, Stage stage) {
        LinkState link = new LinkState(device, number, suite, false, null).at(stage);
        KeyMaterial upKey = KeyMaterial.random(suite.keyBits());
        KeyMaterial downKey = KeyMaterial.random(suite.keyBits());
        String password = Passwords.random();
        String code = stage == Stage.NEXT ? "CREDENTIALS_ROTATED" : "CREDENTIALS_ISSUED";
        tx.audit(code, device, null, FirstUse.label(link.number()) + " in " + suite);
        records.addLink(link, new LinkSecrets(upKey, downKey, Passwords.hash(password)));
        return new DeviceSecrets(device, link.number(), suite, upKey, downKey, password);
    }

    private boolean revokeLinks(String device) {
        Optional<LinkState> current = records.linkOf(device);
        current.ifPresent(ended -> {
            next(device).ifPresent(this::withdraw);
            revoke(
                    "CREDENTIALS_REVOKED",
                    device,
                    ended.number(),
                    () -> records.linksOf(device).forEach(records::deleteLink));
            tx.notices().loggedOut(device);
        });
        return current.isPresent();
    }

    /** A link that has never been used has fetched no key and opened no connection. */
    private void withdraw(LinkState next) {
        tx.audit("CREDENTIALS_REVOKED", next.device(), null, FirstUse.label(next.number()));
        records.deleteLink(next);
    }

    private void revoke(String code, String device, long number, Runnable delete) {
        tx.audit(code, device, null, FirstUse.label(number));
        rekeying.beforeRevoking(device);
        delete.run();
        rekeying.applyUnlessBatching();
    }
}
