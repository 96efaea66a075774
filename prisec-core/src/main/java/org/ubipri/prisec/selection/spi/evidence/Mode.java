package org.ubipri.prisec.selection.spi.evidence;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.spi.text.Names;

/**
 * A way to use a block cipher, and the work that it does.
 *
 * @param suiteSuffix how the names of its suites end; empty if it is not offered
 * @param cipherPasses how many times the cipher runs over the payload
 * @param fixedBlocks how many more blocks it encrypts for a message
 * @param hash what else runs over the payload, or empty
 */
public record Mode(
        String name, String suiteSuffix, double cipherPasses, double fixedBlocks, String hash, String verdict) {
    /** What the evidence calls a cipher that is measured without any mode. */
    public static final String BARE_BLOCK = "block";

    public static final List<Mode> ALL = DataFiles.table(
            "modes.csv",
            "mode,suiteSuffix,cipherPasses,fixedBlocks,hash,verdict",
            row -> new Mode(
                    row.text("mode"),
                    row.text("suiteSuffix"),
                    DataFiles.numberOrZero(row, "cipherPasses"),
                    DataFiles.numberOrZero(row, "fixedBlocks"),
                    row.text("hash"),
                    row.text("verdict")));

    /** A mode's name, or what the evidence writes for something that is measured without one. */
    static String nameOf(String typed) {
        List<Object> known = new ArrayList<>(ALL);
        known.addAll(List.of("AEAD", BARE_BLOCK, "stream", "hash"));
        return Names.find("mode", typed, known, Map.of()).toString();
    }

    @Override
    public String toString() {
        return name;
    }
}
