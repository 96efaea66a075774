package org.ubipri.prisec.selection.internal.device;

import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.ubipri.prisec.suite.Suite;

/** A set of suites that is quick to hash and compare, as the key of a cached decision must be. */
public record SuiteSet(long bits) {
    /** Every suite, each at its ordinal. */
    public static final List<Suite> IN_ORDER = List.of(Suite.values());

    public static final SuiteSet ALL = of(IN_ORDER);

    public static SuiteSet of(Collection<Suite> suites) {
        long bits = 0;
        for (Suite suite : suites) {
            bits |= bit(suite);
        }
        return new SuiteSet(bits);
    }

    public static long bit(Suite suite) {
        return 1L << suite.ordinal();
    }

    public boolean contains(Suite suite) {
        return (bits & bit(suite)) != 0;
    }

    public SuiteSet and(SuiteSet other) {
        return new SuiteSet(bits & other.bits);
    }

    public SuiteSet or(SuiteSet other) {
        return new SuiteSet(bits | other.bits);
    }

    public SuiteSet others() {
        return new SuiteSet(ALL.bits & ~bits);
    }

    public Set<Suite> toSet() {
        Set<Suite> suites = EnumSet.allOf(Suite.class);
        suites.removeIf(suite -> !contains(suite));
        return Collections.unmodifiableSet(suites);
    }

    public List<String> names() {
        return toSet().stream().map(Suite::toString).collect(Collectors.toList());
    }
}
