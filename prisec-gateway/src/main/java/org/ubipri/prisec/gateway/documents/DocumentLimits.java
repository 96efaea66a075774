package org.ubipri.prisec.gateway.documents;

import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.spi.link.HeapPlan;

/** The limits that the parsers of JSON, YAML and CSV lack, and which keep a parsed document within the heap. */
public final class DocumentLimits {
    /** Code that reads a text may copy and escape it several times over. */
    static final int MAX_TEXT_LENGTH = 64 << 10;

    /** A name or a value takes about 160 bytes in a tree. */
    static final long MAX_VALUES = HeapPlan.OF_THIS_PROCESS.incomingCopyBytes() / 160;

    private DocumentLimits() {}

    /** Every separator counts as a cell, since the heading has yet to show which one the file uses. */
    public static void checkCsv(String text) {
        int cells = 0;
        int cellStart = 0;
        for (int i = 0; i < text.length(); i++) {
            if (",;\t\r\n".indexOf(text.charAt(i)) < 0) {
                checkTextLength(i - cellStart + 1);
            } else {
                checkValues(text.startsWith("\r\n", i) ? cells : ++cells);
                cellStart = i + 1;
            }
        }
    }

    /** The refusal of a document that has more of something than the heap can hold at once. */
    public static PrisecException tooMany(String what) {
        return new PrisecException(
                Reason.TOO_LARGE,
                "the document has " + what + " for a heap of " + (HeapPlan.OF_THIS_PROCESS.heapBytes() >> 20)
                        + " MiB; split it, or raise -Xmx in JAVA_OPTS");
    }

    static void checkValues(long count) {
        if (count > MAX_VALUES) {
            throw tooMany("more than the limit of " + MAX_VALUES + " names and values");
        }
    }

    static void checkTextLength(int length) {
        if (length > MAX_TEXT_LENGTH) {
            throw new PrisecException(
                    Reason.TOO_LARGE,
                    "a name or a text is longer than the limit of " + MAX_TEXT_LENGTH + " characters");
        }
    }
}
