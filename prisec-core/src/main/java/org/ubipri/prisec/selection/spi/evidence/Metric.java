package org.ubipri.prisec.selection.spi.evidence;

import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.selection.internal.cost.Quantity;
import org.ubipri.prisec.spi.text.Names;

/** What a published figure measures, and the units that it may come in. A KB is 1024 bytes, an MB a million. */
public enum Metric {
    TIME("time", Quantity.NANOS, Units.TIME),
    OPEN_TIME("open time", Quantity.OPEN_NANOS, Units.TIME),
    PROOF_TIME("proof time", Quantity.PROOF_TAG_NANOS, Units.TIME),
    FIXED_TIME("fixed time", Quantity.NANOS, Units.TIME),
    TIME_PER_BYTE("time per byte", Quantity.NANOS, Map.of("us/B", 1e3, "ms/KB", 1e6 / 1024, "cycles/B", 1e3)),
    THROUGHPUT(
            "throughput", Quantity.NANOS, Map.of("KB/s", 1024e-9, "MB/s", 1e-3, "MiB/s", 1048576e-9, "Gbit/s", 0.125)),
    RELATIVE_SPEED("relative speed", Quantity.RELATIVE_TIME, Map.of("x ChaCha20-Poly1305", 1.0)),
    FIXED_ENERGY("fixed energy", Quantity.MICROJOULES, Map.of("uJ", 1.0, "mJ", 1e3)),
    ENERGY_PER_BYTE("energy per byte", Quantity.MICROJOULES, Map.of("uJ/B", 1.0, "mJ/KB", 1e3 / 1024)),

    RAM("RAM", Quantity.RAM_BYTES, Map.of("B", 1.0)),
    FLASH("flash", Quantity.FLASH_BYTES, Map.of("B", 1.0));

    private final String words;
    private final Quantity quantity;
    private final Map<String, Double> factors;

    private static final class Units {
        static final Map<String, Double> TIME =
                Map.of("ns", 1.0, "us", 1e3, "ms", 1e6, "cycles", 1e3, "instructions", 1e3);
    }

    Metric(String words, Quantity quantity, Map<String, Double> factors) {
        this.words = words;
        this.quantity = quantity;
        this.factors = factors;
    }

    static Metric parse(String name) {
        return Names.find("metric", name, List.of(values()), Map.of());
    }

    Quantity quantity() {
        return quantity;
    }

    /** Whether it is the whole cost at one payload size, and not a coefficient. */
    boolean isPoint() {
        return this == TIME || this == OPEN_TIME || this == PROOF_TIME || this == THROUGHPUT || this == RELATIVE_SPEED;
    }

    boolean isPerByte() {
        return this == TIME_PER_BYTE || this == ENERGY_PER_BYTE;
    }

    double factor(String unit) {
        Double factor = factors.get(unit);
        if (factor == null) {
            throw new InvalidInputException(
                    "the unit of " + words + " is one of " + Names.join(new TreeSet<>(factors.keySet())));
        }
        return factor;
    }

    @Override
    public String toString() {
        return words;
    }
}
