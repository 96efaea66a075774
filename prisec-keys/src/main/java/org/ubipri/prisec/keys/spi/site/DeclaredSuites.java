package org.ubipri.prisec.keys.spi.site;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.ubipri.prisec.suite.Suite;

/**
 * The suites that a device's client has said it has. A new run is taken for a restart, and replaces them. If an earlier
 * run then speaks again with others, two programs share the credentials, and from then on only what both have counts.
 *
 * @param run the newest run that declared other suites than these were
 * @param shared whether programs with different suites have been seen side by side
 */
public record DeclaredSuites(Set<Suite> suites, long run, boolean shared) {
    public DeclaredSuites(Set<Suite> suites, long run) {
        this(suites, run, false);
    }

    /**
     * As a request that declares {@code stated} leaves them. They are then never more than it states.
     *
     * @param mayWiden asked only if the request would add a suite
     */
    public DeclaredSuites after(Set<Suite> stated, long statingRun, boolean isNewRun, BooleanSupplier mayWiden) {
        if (stated.equals(suites)) {
            return this;
        }
        Set<Suite> common = EnumSet.noneOf(Suite.class);
        stated.stream().filter(suites::contains).forEach(common::add);
        if (shared || (!isNewRun && statingRun != run)) {
            return new DeclaredSuites(Collections.unmodifiableSet(common), run, true);
        }
        boolean replaces = common.equals(stated) || mayWiden.getAsBoolean();
        return new DeclaredSuites(replaces ? stated : Collections.unmodifiableSet(common), statingRun, false);
    }
}
