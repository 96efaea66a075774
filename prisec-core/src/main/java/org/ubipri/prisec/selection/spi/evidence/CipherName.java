package org.ubipri.prisec.selection.spi.evidence;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.suite.Suite;

/**
 * A cipher as the evidence names it.
 *
 * @param standsFor the offered cipher that does so nearly the same work that its costs are estimated from this one's
 * @param verdict whether it is offered, and why
 */
public record CipherName(String name, List<String> aliases, String standsFor, String verdict) {
    public static final List<CipherName> ALL = DataFiles.table(
            "ciphers.csv",
            "cipher,aliases,standsFor,verdict",
            row -> new CipherName(
                    row.text("cipher"),
                    DataFiles.list(row.text("aliases")),
                    row.text("standsFor"),
                    row.text("verdict")));

    private static final Map<String, CipherName> BY_NAME =
            ALL.stream().collect(Collectors.toMap(CipherName::name, cipher -> cipher));
    private static final Map<String, Suite> SUITES =
            Stream.of(Suite.values()).collect(Collectors.toMap(Suite::toString, suite -> suite));

    public static CipherName of(String name) {
        CipherName cipher = BY_NAME.get(name);
        return cipher != null ? cipher : Names.find("cipher", name, ALL, Map.of());
    }

    /** The suite that this cipher is, or stands for, at a key size and in a mode. */
    public Optional<Suite> suite(String keyBits, String mode) {
        String cipher = (standsFor.isEmpty() ? name : standsFor).toUpperCase(Locale.ROOT);
        for (Mode known : Mode.ALL) {
            if (known.name().equals(mode) && !SUITES.containsKey(cipher)) {
                return Optional.ofNullable(SUITES.get(String.join("-", cipher, keyBits, known.suiteSuffix())));
            }
        }
        return Optional.ofNullable(SUITES.get(cipher));
    }

    @Override
    public String toString() {
        return name;
    }
}
