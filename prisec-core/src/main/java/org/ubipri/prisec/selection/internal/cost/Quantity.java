package org.ubipri.prisec.selection.internal.cost;

/** What a cost is a cost of, in its unit. */
public enum Quantity {
    NANOS,
    /** Where a study tells these apart from the time to seal. */
    OPEN_NANOS,
    PROOF_TAG_NANOS,
    MICROJOULES,
    /** Time as a multiple of another suite's, which no other cost can be added to. */
    RELATIVE_TIME,
    RAM_BYTES,
    FLASH_BYTES
}
