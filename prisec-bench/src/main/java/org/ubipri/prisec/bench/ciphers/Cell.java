package org.ubipri.prisec.bench.ciphers;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.suite.Suite;

/** One thing to time. */
record Cell(Library library, Suite suite, int bytes, Work work) {
    static final List<Integer> SIZES = List.of(16, 1 << 10, 1 << 16, 1 << 20);

    /** ChaCha20's code changes with the length. Crypto++ is at its best against ours at 512 bytes. */
    private static final List<Integer> CHACHA20_SIZES = List.of(16, 128, 512, 1 << 10, 1 << 12, 1 << 16, 1 << 20);

    enum Work {
        SEAL,
        OPEN,
        /** Header and seal, then parse, open and replay window. */
        MESSAGE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Rivals come next to each other, so that other load slows them alike. */
    static List<Cell> of(List<Library> libraries) {
        List<Cell> cells = new ArrayList<>();
        for (Suite suite : Suite.values()) {
            for (int bytes : suite == Suite.CHACHA20_POLY1305 ? CHACHA20_SIZES : SIZES) {
                for (Work work : Work.values()) {
                    libraries.forEach(library -> cells.add(new Cell(library, suite, bytes, work)));
                }
            }
        }
        return cells.stream().filter(Cell::exists).toList();
    }

    boolean exists() {
        return library.has(suite)
                && bytes <= suite.maxPayloadBytes()
                && (work != Work.MESSAGE || (library == Library.PRISEC && bytes == 16));
    }

    Cell by(Library other) {
        return new Cell(other, suite, bytes, work);
    }

    Cell doing(Work other) {
        return new Cell(library, suite, bytes, other);
    }

    @Override
    public String toString() {
        return suite + ", " + work + ", " + Amounts.size(bytes);
    }
}
