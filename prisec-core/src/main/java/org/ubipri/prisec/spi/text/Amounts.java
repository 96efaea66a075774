package org.ubipri.prisec.spi.text;

import java.math.BigDecimal;
import java.math.MathContext;

/** Quantities as people read them, to three digits. */
public final class Amounts {
    private static final MathContext THREE_DIGITS = new MathContext(3);
    private static final int KIB = 1 << 10;
    private static final int MIB = 1 << 20;

    private Amounts() {}

    public static String number(double value) {
        return BigDecimal.valueOf(value)
                .round(THREE_DIGITS)
                .stripTrailingZeros()
                .toPlainString();
    }

    /** For a noun whose plural ends in s. */
    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    public static String time(double nanos) {
        return scaled(nanos, "ns", "µs", "ms", "s");
    }

    public static String energy(double microjoules) {
        return scaled(microjoules * 1000, "nJ", "µJ", "mJ", "J");
    }

    /** Exact, since a size is a limit or an input and not a measurement. */
    public static String size(long bytes) {
        if (bytes < KIB || bytes % KIB != 0) {
            return count(bytes, "byte");
        }
        return bytes % MIB == 0 ? bytes / MIB + " MiB" : bytes / KIB + " KiB";
    }

    private static String scaled(double value, String... units) {
        int unit = 0;
        double shown = value;
        while (shown >= 999.5 && unit < units.length - 1) {
            shown /= 1000;
            unit++;
        }
        return number(shown) + " " + units[unit];
    }
}
