package org.ubipri.prisec.keys.internal.link;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.keys.internal.access.ObstacleMessages;
import org.ubipri.prisec.keys.internal.lifecycle.DeviceRateLimit;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.Rekeying;
import org.ubipri.prisec.keys.spi.site.DeclaredSuites;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.spi.protocol.Declaration;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.suite.Suite;

/** Remembers the suites and the implementation that clients declare, and has keys follow them. */
final class Declarations {
    /** By adding suites and dropping them again, a reader could otherwise retire its writers' keys without end. */
    private static final double WIDENINGS_PER_SECOND = 1 / 600.0;

    private static final int WIDENINGS_IN_A_BURST = 10;

    private final DeviceRateLimit widenings = new DeviceRateLimit(WIDENINGS_PER_SECOND, WIDENINGS_IN_A_BURST);

    /** Null if the request says nothing. Unknown bits are ignored, so the set may be empty. */
    static @Nullable Set<Suite> suitesIn(Declaration declaration) {
        return declaration.suiteBits() == 0 ? null : setOf(declaration.suiteBits());
    }

    private static Set<Suite> setOf(long bits) {
        Set<Suite> suites = EnumSet.allOf(Suite.class);
        suites.removeIf(suite -> (bits >>> (suite.id() - 1) & 1) == 0);
        return Collections.unmodifiableSet(suites);
    }

    /** Returns the link as it then is. */
    LinkState note(KeyTransaction tx, LinkState link, Declaration declaration, long run, boolean isNewRun) {
        LinkState declaring = link.declaring(suitesAfter(tx, link, suitesIn(declaration), run, isNewRun));
        // Otherwise two programs that share the credentials would retire each other's keys without end.
        if (isNewRun || link.implementation() == Implementation.UNKNOWN) {
            declaring = declaring.running(declaration.implementation());
        }
        if (!declaring.equals(link)) {
            save(tx, declaring);
        }
        return declaring;
    }

    /** Saves what a client has said of itself, and has keys follow. */
    static void save(KeyTransaction tx, LinkState link) {
        Rekeying rekeying = new Rekeying(tx);
        rekeying.beforeChanging(Subject.device(link.device()));
        tx.records().updateLink(link);
        rekeying.apply();
    }

    private @Nullable DeclaredSuites suitesAfter(
            KeyTransaction tx, LinkState link, @Nullable Set<Suite> stated, long run, boolean isNewRun) {
        DeclaredSuites was = link.declared();
        if (stated == null) {
            // A program that has fewer suites may share the credentials.
            return was;
        }
        DeclaredSuites is = was == null
                ? new DeclaredSuites(stated, run)
                : was.after(stated, run, isNewRun, () -> widenings.tryTakeIn(tx, link.device()));
        if (was == null || !is.suites().equals(was.suites()) || is.shared() != was.shared()) {
            String whose = is.shared() ? "the programs that share its credentials all have " : "its client has ";
            tx.audit("SUITES_DECLARED", link.device(), null, whose + ObstacleMessages.inWords(is.suites()));
        }
        return is;
    }
}
