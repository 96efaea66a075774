package org.ubipri.prisec.selection.spi.evidence;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.ubipri.prisec.spi.text.Csv;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.suite.Suite;

/**
 * A published statement that one cipher beat another, with no figures. Where both sides list the same key sizes it
 * holds size for size, and a statement about bare ciphers holds within each mode.
 */
public record Ordering(
        String source,
        List<String> platforms,
        String implementation,
        String locator,
        String cipher,
        List<String> keyBits,
        Relation relation,
        String other,
        List<String> otherKeyBits,
        String mode,
        List<Integer> sizes) {

    public static final List<Ordering> ALL = DataFiles.table(
            "orderings.csv",
            "source,platforms,implementation,locator,cipher,keyBits,relation,other,otherKeyBits,mode,bytes",
            Ordering::read);

    /** How the first cipher did against the other. */
    public enum Relation {
        FASTER_THAN,
        NO_SLOWER_THAN,
        USES_LESS_ENERGY_THAN,
        /** Power without time says nothing of energy, so this is shown and never ranked. */
        DRAWS_LESS_POWER_THAN;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    /** What an ordering says about two suites. */
    public record Claim(Suite better, Suite worse, Ordering ordering) {}

    private static Ordering read(Csv.Row row) {
        return new Ordering(
                row.parsed("source", Source::byId).id(),
                DataFiles.list(row, "platforms", id -> MeasuredPlatform.byId(id).id()),
                DataFiles.required(row, "implementation"),
                DataFiles.required(row, "locator"),
                row.parsed("cipher", CipherName::of).name(),
                DataFiles.list(row, "keyBits", DataFiles::wholeOrEmpty),
                row.parsed("relation", name -> Names.find("relation", name, List.of(Relation.values()), Map.of())),
                row.parsed("other", CipherName::of).name(),
                DataFiles.list(row, "otherKeyBits", DataFiles::wholeOrEmpty),
                row.parsed("mode", Mode::nameOf),
                DataFiles.list(row, "bytes", DataFiles::whole));
    }

    List<Claim> claims() {
        List<Claim> claims = new ArrayList<>();
        for (Mode each : Mode.ALL) {
            if (!each.name().equals(mode) && !mode.equals(Mode.BARE_BLOCK)) {
                continue;
            }
            for (String bits : keyBits) {
                for (String otherBits : keyBits.equals(otherKeyBits) ? List.of(bits) : otherKeyBits) {
                    Optional<Suite> better = CipherName.of(cipher).suite(bits, each.name());
                    Optional<Suite> worse = CipherName.of(other).suite(otherBits, each.name());
                    if (better.isPresent() && worse.isPresent()) {
                        claims.add(new Claim(better.get(), worse.get(), this));
                    }
                }
            }
        }
        return claims;
    }

    public boolean isOfBareCiphers() {
        return mode.equals(Mode.BARE_BLOCK);
    }
}
