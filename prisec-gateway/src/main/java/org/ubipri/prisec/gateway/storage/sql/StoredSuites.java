package org.ubipri.prisec.gateway.storage.sql;

import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.ubipri.prisec.suite.Suite;

/** Suites as the database has them: by their numbers on the wire, which never change. */
public final class StoredSuites {
    private StoredSuites() {}

    static Suite numbered(int id) {
        return Suite.byId(id).orElseThrow(() -> new IllegalArgumentException("there is no suite " + id));
    }

    public static String write(Set<Suite> suites) {
        return suites.stream().map(Suite::id).sorted().map(String::valueOf).collect(Collectors.joining(","));
    }

    public static Set<Suite> read(String ids) {
        Set<Suite> suites = EnumSet.noneOf(Suite.class);
        Arrays.stream(ids.split(",", -1))
                .filter(id -> !id.isEmpty())
                .forEach(id -> suites.add(numbered(Integer.parseInt(id))));
        return Collections.unmodifiableSet(suites);
    }
}
