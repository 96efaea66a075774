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
import org.ubipri.prisec.spi.protocol.SuiteBits;
import org.ubipri.prisec.suite.Suite;

/** Remembers the suites that clients declare, and has keys follow them. */
final class Declarations {
    /** By adding suites and dropping them again, a reader could otherwise retire its writers' keys without end. */
    private static final double WIDENINGS_PER_SECOND = 1 / 600.0;

    private static final int WIDENINGS_IN_A_BURST = 10;

    private final DeviceRateLimit widenings = new DeviceRateLimit(WIDENINGS_PER_SECOND, WIDENINGS_IN_A_BURST);

    /** Null if the request says nothing. Unknown bits are ignored, so the set may be empty. */
    static @Nullable Set<Suite> suitesIn(SuiteBits bits) {
        return bits.available() == 0 ? null : setOf(bits.available());
    }

    private static Set<Suite> setOf(long bits) {
        Set<Suite> suites = EnumSet.allOf(Suite.class);
        suites.removeIf(suite -> (bits >>> (suite.id() - 1) & 1) == 0);
        return Collections.unmodifiableSet(suites);
    }

    /** Returns the link as it then is. */
    LinkState note(KeyTransaction tx, LinkState link, SuiteBits bits, long run, boolean isNewRun) {
        Set<Suite> stated = suitesIn(bits);
        if (stated == null) {
            // A program that has fewer suites may share the credentials.
            return link;
        }
        DeclaredSuites was = link.declared();
        DeclaredSuites narrowed = was == null
                ? new DeclaredSuites(stated, run)
                : was.after(stated, run, isNewRun, () -> widenings.tryTake(link.device(), tx.now()));
        DeclaredSuites is = narrowed.withSlow(setOf(bits.slow()));
        if (is.equals(was)) {
            return link;
        }
        if (was == null || !is.suites().equals(was.suites()) || is.shared() != was.shared()) {
            String whose = is.shared() ? "the programs that share its credentials all have " : "its client has ";
            tx.audit("SUITES_DECLARED", link.device(), null, whose + ObstacleMessages.inWords(is.suites()));
        }
        Rekeying rekeying = new Rekeying(tx);
        rekeying.beforeChanging(Subject.device(link.device()));
        LinkState declaring = link.declaring(is);
        tx.records().updateLink(declaring);
        rekeying.apply();
        return declaring;
    }
}
