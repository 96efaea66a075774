package org.ubipri.prisec.keys.spi.site;

import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.suite.Suite;

/** The optional field {@code suites} that narrows a device or a channel. */
final class SuiteLists {
    private SuiteLists() {}

    static @Nullable Set<Suite> read(Fields fields) {
        if (!fields.has("suites")) {
            return null;
        }
        List<Suite> suites = fields.list("suites", Suite::parse);
        if (suites.isEmpty()) {
            throw new InvalidInputException("suites", "name at least one suite, or leave the field out to allow all");
        }
        return Collections.unmodifiableSet(EnumSet.copyOf(suites));
    }

    static void requireAnyOf(Set<Suite> implemented, @Nullable Set<Suite> suites) {
        if (suites != null && Collections.disjoint(implemented, suites)) {
            throw new InvalidInputException(
                    "suites", "the profile has none of these; it has " + Names.join(implemented));
        }
    }

    static List<String> write(Set<Suite> suites) {
        return suites.stream().sorted().map(Suite::toString).collect(Collectors.toList());
    }
}
