package org.ubipri.prisec.gateway.site;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Says which fields a replacement changes, since one that a file leaves out is easily lost unawares. */
final class Differences {
    private static final int LONGEST_VALUE = 80;

    private Differences() {}

    static String between(Map<?, ?> before, Map<?, ?> after) {
        StringJoiner found = new StringJoiner("; ");
        compare("", before, after, found);
        return found.toString();
    }

    private static void compare(String path, Map<?, ?> before, Map<?, ?> after, StringJoiner found) {
        Set<Object> names = new LinkedHashSet<>(before.keySet());
        names.addAll(after.keySet());
        for (Object name : names) {
            Object was = before.get(name);
            Object is = after.get(name);
            if (was instanceof Map<?, ?> wasMembers && is instanceof Map<?, ?> isMembers) {
                compare(path + name + ".", wasMembers, isMembers, found);
            } else if (was instanceof List<?> wasItems && is instanceof List<?> isItems) {
                onlyIn(isItems, wasItems).ifPresent(items -> found.add(path + name + " gains " + items));
                onlyIn(wasItems, isItems).ifPresent(items -> found.add(path + name + " loses " + items));
            } else if (!Objects.equals(was, is)) {
                found.add(path + name + ": " + shown(was) + " -> " + shown(is));
            }
        }
    }

    private static Optional<String> onlyIn(List<?> these, List<?> others) {
        Set<Object> rest = new LinkedHashSet<>(these);
        others.forEach(rest::remove);
        return rest.isEmpty() ? Optional.empty() : Optional.of(shown(rest));
    }

    private static String shown(@Nullable Object value) {
        String text = Objects.toString(value, "(not set)");
        return text.length() > LONGEST_VALUE ? text.substring(0, LONGEST_VALUE) + "..." : text;
    }
}
