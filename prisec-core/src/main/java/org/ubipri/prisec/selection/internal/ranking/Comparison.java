package org.ubipri.prisec.selection.internal.ranking;

import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.ubipri.prisec.selection.spi.evidence.Citation;
import org.ubipri.prisec.selection.spi.evidence.MeasuredPlatform;
import org.ubipri.prisec.suite.Suite;

/** What one study says about which suites are cheaper than which. It never looks at another study. */
public interface Comparison {
    /** Reports each cheaper and dearer pair, the surest first. */
    void forEachPair(BiConsumer<Suite, Suite> pair);

    /** Whether it sets this suite against any other. */
    boolean compares(Suite suite);

    /** Why {@code dearer} is behind {@code cheaper}, for a pair that it reported. */
    String explain(Suite cheaper, Suite dearer);

    /** What it knows of one suite. */
    Optional<Citation> cite(Suite suite);

    /** The same, set against the best of these rivals that it can be. */
    default Optional<Citation> cite(Suite suite, List<Suite> rivals) {
        return cite(suite);
    }

    /** Where it was made, unless that is the device itself. */
    default Optional<MeasuredPlatform> platform() {
        return Optional.empty();
    }
}
