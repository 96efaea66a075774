package org.ubipri.prisec.keys.internal.link;

import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.Rekeying;
import org.ubipri.prisec.keys.spi.site.DeclaredSuites;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.LinkState.Stage;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Store;

/** What the first use of credentials sets off: it confirms an enrolment, or completes a rotation. */
public final class FirstUse {
    private FirstUse() {}

    /** Call it once a device has shown that it has these credentials. Returns the link as it then is. */
    public static LinkState note(KeyTransaction tx, LinkState link) {
        if (link.stage() == Stage.CURRENT) {
            return link;
        }
        KeyTransaction byDevice = tx.by("device " + link.device());
        byDevice.audit("CREDENTIALS_CONFIRMED", link.device(), null, label(link.number()));
        if (link.stage() == Stage.NEXT) {
            return completeRotation(byDevice, link);
        }
        LinkState confirmed = link.at(Stage.CURRENT);
        tx.records().updateLink(confirmed);
        return confirmed;
    }

    /** The device keeps its rights, its sessions and its place among the readers, so it can read what it could before. */
    public static LinkState completeRotation(KeyTransaction tx, LinkState next) {
        Store.Transaction records = tx.records();
        String device = next.device();
        LinkState old = records.linkOf(device).orElseThrow();
        Rekeying rekeying = new Rekeying(tx);
        rekeying.beforeChanging(Subject.device(device));
        tx.audit("CREDENTIALS_REVOKED", device, null, label(old.number()));
        tx.notices().rotated(device, records.secretsOf(old).passwordHash());
        if (old.stage() == Stage.UNCONFIRMED && !records.hasOpenEnrolment(device, tx.now())) {
            // Without its link, the enrolment would read as complete.
            records.deleteEnrolment(device);
        }
        if (records.reports().unpublishedCount(old.number()) > 0) {
            records.updateLink(old.at(Stage.FORMER));
        } else {
            records.deleteLink(old);
        }
        // Which programs share the new credentials remains to be seen.
        DeclaredSuites declared = old.declared();
        LinkState current = new LinkState(device, next.number(), next.suite(), old.lowBattery(), old.abilities())
                .declaring(declared == null ? null : new DeclaredSuites(declared.suites(), 0))
                .running(old.implementation());
        records.updateLink(current);
        retireKnownKeys(tx, device);
        rekeying.apply();
        return current;
    }

    /** Deletes a former link once none of its reports waits. */
    public static void dropIfDrained(Store.Transaction records, long number) {
        records.linkNumbered(number)
                .filter(link ->
                        link.stage() == Stage.FORMER && records.reports().unpublishedCount(number) == 0)
                .ifPresent(records::deleteLink);
    }

    /** How the audit trail names credentials. A recovery reads it back. */
    public static String label(long number) {
        return "number " + number;
    }

    /** So that later messages are under keys that the old credentials never fetched. */
    private static void retireKnownKeys(KeyTransaction tx, String device) {
        Store.Transaction records = tx.records();
        tx.apply(Key.Cause.CREDENTIALS_ROTATED, records.activeKeysOf(device));
        tx.apply(Key.Cause.CREDENTIALS_ROTATED, records.activeKeysHeldBy(device));
    }
}
