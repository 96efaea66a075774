package org.ubipri.prisec.gateway.broker.retained;

import org.ubipri.prisec.gateway.broker.RetainedValue;

/** How much one writer retains, or all of them together. */
record RetainedUsage(long values, long bytes, long heapBytes) {
    static final RetainedUsage NONE = new RetainedUsage(0, 0, 0);

    /** The index's objects for one value, without the characters of its topic. */
    private static final int ENTRY_HEAP_BYTES = 168;

    /** {@code sign} is 1 to add the value, and -1 to take it away. */
    RetainedUsage with(int sign, RetainedValue value) {
        int bytesPerCharacter = value.topic().chars().allMatch(c -> c <= 0xff) ? 1 : 2;
        long heap = ENTRY_HEAP_BYTES + (long) bytesPerCharacter * value.topic().length();
        long size = (long) value.topic().length() + value.propertyBytes() + value.payloadBytes();
        return new RetainedUsage(values + sign, bytes + sign * size, heapBytes + sign * heap);
    }
}
