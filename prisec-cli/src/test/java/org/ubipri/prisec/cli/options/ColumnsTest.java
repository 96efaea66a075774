package org.ubipri.prisec.cli.options;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ColumnsTest {
    @Test
    void cellsAreAlignedAndNoLineEndsInSpaces() {
        StringWriter out = new StringWriter();

        Columns.print(
                new PrintWriter(out),
                " ",
                List.of(List.of("a", "bbb", "c"), List.of("aa", "", "cc"), List.of("a", "b", "")));

        assertThat(out.toString().lines()).containsExactly(" a   bbb  c", " aa       cc", " a   b");
    }

    @Test
    void aLongLastCellCostsTheOtherRowsNothing() {
        List<List<String>> rows = new ArrayList<>(Collections.nCopies(1000, List.of("meter", "short")));
        rows.addAll(Collections.nCopies(1000, List.of("meter", "")));
        rows.add(List.of("hub", "x".repeat(100_000)));
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
        long before = threads.getCurrentThreadAllocatedBytes();

        Columns.print(new PrintWriter(Writer.nullWriter()), "", rows);

        // To pad every row would take 200 MB at the least.
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(10_000_000);
    }
}
