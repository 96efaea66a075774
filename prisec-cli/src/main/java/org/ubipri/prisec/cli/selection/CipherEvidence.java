package org.ubipri.prisec.cli.selection;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.selection.spi.evidence.CipherName;
import org.ubipri.prisec.selection.spi.evidence.Evidence;
import org.ubipri.prisec.selection.spi.evidence.Figure;
import org.ubipri.prisec.selection.spi.evidence.Mode;
import org.ubipri.prisec.selection.spi.evidence.Ordering;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.text.Text;

/** Whether a cipher or a mode is offered and why, with everything that the evidence says about it. */
record CipherEvidence(List<String> verdicts, List<Figure> figures, List<Ordering> orderings) {
    private static final Pattern WITH_KEY_BITS = Pattern.compile("(.+)(80|96|128|192|256)");

    static List<String> cipherNames() {
        return CipherName.ALL.stream().map(CipherName::name).collect(Collectors.toList());
    }

    static List<String> modeNames() {
        return Mode.ALL.stream().map(Mode::name).collect(Collectors.toList());
    }

    /** Takes a cipher ({@code 3DES}), a mode ({@code CBC}), or both ({@code AES-128-CBC}, or a suite's name). */
    static CipherEvidence of(String typed) {
        String name = Names.fold(typed);
        Optional<CipherName> whole = cipher(name);
        if (whole.isPresent()) {
            return of(whole, "", Optional.empty());
        }
        Optional<Mode> mode = Mode.ALL.stream()
                .filter(each -> name.matches(".*" + Names.fold(each.name()) + "8?"))
                .findFirst();
        String rest = mode.map(each -> name.substring(0, name.lastIndexOf(Names.fold(each.name()))))
                .orElse(name);
        if (mode.isPresent() && (rest.isEmpty() || cipher(rest).isPresent())) {
            return of(cipher(rest), "", mode);
        }
        Matcher sized = WITH_KEY_BITS.matcher(rest);
        if (sized.matches() && cipher(sized.group(1)).isPresent()) {
            return of(cipher(sized.group(1)), sized.group(2), mode);
        }
        List<Object> known = new ArrayList<>(CipherName.ALL);
        known.addAll(Mode.ALL);
        throw new InvalidInputException(
                "the evidence has no cipher or mode " + Text.quote(typed) + "; " + Names.advice(typed, known));
    }

    private static CipherEvidence of(Optional<CipherName> cipher, String keyBits, Optional<Mode> mode) {
        List<String> verdicts = new ArrayList<>();
        cipher.ifPresent(found -> verdicts.add(verdict(found.name(), isOffered(found), found.verdict())));
        mode.ifPresent(
                found -> verdicts.add(verdict(found.name(), !found.suiteSuffix().isEmpty(), found.verdict())));
        Predicate<String> isCipher = name -> cipher.map(found -> found.name().equals(name)
                        || found.name().equals(CipherName.of(name).standsFor()))
                .orElse(true);
        Predicate<String> isMode = name -> mode.map(found ->
                        found.name().equals(name) || (found.name().equals("ECB") && name.equals(Mode.BARE_BLOCK)))
                .orElse(true);
        return new CipherEvidence(
                verdicts,
                Stream.concat(Evidence.FIGURES.stream(), Figure.reference().stream())
                        .filter(figure -> isCipher.test(figure.cipher()) && isMode.test(figure.mode()))
                        .filter(figure -> keyBits.isEmpty() || figure.keyBits().equals(keyBits))
                        .collect(Collectors.toList()),
                Ordering.ALL.stream()
                        .filter(ordering -> isCipher.test(ordering.cipher()) || isCipher.test(ordering.other()))
                        .filter(ordering -> isMode.test(ordering.mode()))
                        .collect(Collectors.toList()));
    }

    private static String verdict(String name, boolean offered, String why) {
        return name + (offered ? ": " : " is not offered. ") + why;
    }

    private static boolean isOffered(CipherName cipher) {
        return cipher.standsFor().isEmpty()
                && Mode.ALL.stream()
                        .anyMatch(mode -> cipher.suite("128", mode.name()).isPresent());
    }

    private static Optional<CipherName> cipher(String folded) {
        return CipherName.ALL.stream()
                .filter(cipher -> Stream.concat(Stream.of(cipher.name()), cipher.aliases().stream())
                        .map(Names::fold)
                        .anyMatch(folded::equals))
                .findFirst();
    }
}
