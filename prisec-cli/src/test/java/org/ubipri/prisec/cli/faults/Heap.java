package org.ubipri.prisec.cli.faults;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a JVM still holds after a full collection, in bytes by class. */
record Heap(Map<String, Long> bytes) {
    private static final double MIB = 1 << 20;

    /** The smaller of two looks, since a JVM skips the collection while native code holds an array. */
    static Heap of(long pid) {
        return Collections.min(List.of(lookAt(pid), lookAt(pid)), Comparator.comparingDouble(Heap::mebibytes));
    }

    private static Heap lookAt(long pid) {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        // Rows are such as "  7:  120  4800  java.lang.String (java.base@17)". Small classes go under one name.
        Map<String, Long> bytes = Programs.run(jcmd, "" + pid, "GC.class_histogram")
                .lines()
                .map(line -> line.strip().split(" +"))
                .filter(row -> row.length > 3 && row[0].matches("\\d+:"))
                .collect(toMap(row -> row[2].length() < 5 ? "others" : row[3], row -> Long.valueOf(row[2]), Long::sum));
        assertThat(bytes).as("the histogram").isNotEmpty();
        return new Heap(bytes);
    }

    double mebibytes() {
        return bytes.values().stream().mapToLong(Long::longValue).sum() / MIB;
    }

    /** The classes that have grown most. */
    List<String> growthSince(Heap earlier) {
        Map<String, Long> growth = new HashMap<>(bytes);
        earlier.bytes.forEach((type, before) -> growth.merge(type, -before, Long::sum));
        return growth.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(10)
                .map(Object::toString)
                .toList();
    }
}
