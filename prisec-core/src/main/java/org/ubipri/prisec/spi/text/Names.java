package org.ubipri.prisec.spi.text;

import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.ubipri.prisec.InvalidInputException;

/** Looks names up as people type them: in any letter case, with any separators, and with a suggestion after a typo. */
public final class Names {
    private Names() {}

    /** The form in which two spellings of one name are equal. */
    public static String fold(String name) {
        StringBuilder folded = new StringBuilder(name.length());
        for (char c : name.toLowerCase(Locale.ROOT).toCharArray()) {
            if (c != '-' && c != '_' && !Character.isWhitespace(c) && !Character.isSpaceChar(c)) {
                folded.append(c);
            }
        }
        return folded.toString();
    }

    /** Finds one of {@code values} by its {@code toString()} or an alias; {@code what} is such as "access level". */
    public static <T> T find(String what, String typed, Collection<T> values, Map<String, T> aliases) {
        String wanted = fold(typed);
        for (T value : values) {
            if (fold(String.valueOf(value)).equals(wanted)) {
                return value;
            }
        }
        for (Map.Entry<String, T> alias : aliases.entrySet()) {
            if (fold(alias.getKey()).equals(wanted)) {
                return alias.getValue();
            }
        }
        throw new InvalidInputException("unknown " + what + " " + Text.quote(typed) + "; " + advice(typed, values));
    }

    /** Suggests the nearest of the known names, or lists them all when none is near. */
    public static String advice(String typed, Collection<?> known) {
        return nearest(fold(typed), known)
                .map(name -> "did you mean " + name + "?")
                .orElseGet(() -> "use one of " + join(known));
    }

    public static String join(Collection<?> values) {
        return values.stream().map(String::valueOf).collect(Collectors.joining(", "));
    }

    /** The known name that a folded one is, or is most likely a typo of. */
    public static Optional<String> nearest(String typed, Collection<?> known) {
        String best = null;
        int bestDistance = Math.min(3, typed.length() / 3) + 1;
        for (Object value : known) {
            String name = fold(value.toString());
            if (Math.abs(name.length() - typed.length()) < bestDistance) {
                int distance = editDistance(typed, name);
                if (distance < bestDistance) {
                    best = value.toString();
                    bestDistance = distance;
                }
            }
        }
        return Optional.ofNullable(best);
    }

    /** Insertions, deletions, changes and swaps of neighbours each count as one edit. */
    private static int editDistance(String a, String b) {
        int[][] edits = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int change = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(change, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[a.length()][b.length()];
    }
}
