package org.ubipri.prisec.gateway.broker.retained;

/** How much one writer retains, or all of them together. */
public record RetainedUsage(long values, long bytes, long heapBytes) {
    static final RetainedUsage NONE = new RetainedUsage(0, 0, 0);

    /** The index's objects for one value, without the characters of its topic. */
    private static final int ENTRY_HEAP_BYTES = 168;

    /** {@code sign} is 1 to add the value, and -1 to take it away. */
    RetainedUsage with(int sign, RetainedValue value) {
        int bytesPerCharacter = value.topic().chars().allMatch(c -> c <= 0xff) ? 1 : 2;
        long heap = ENTRY_HEAP_BYTES + (long) bytesPerCharacter * value.topic().length();
        return new RetainedUsage(values + sign, bytes + sign * value.bytes(), heapBytes + sign * heap);
    }
}
