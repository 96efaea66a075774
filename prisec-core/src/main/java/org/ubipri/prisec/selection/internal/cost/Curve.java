package org.ubipri.prisec.selection.internal.cost;

import java.util.Arrays;
import java.util.SortedMap;
import org.ubipri.prisec.spi.util.LinearFit;

/** A cost at any payload size: a published line, or straight pieces between measured sizes. */
public final class Curve {
    private final int[] sizes;

    /** One piece below the first size, one between each two, and one from the last size on. */
    private final LinearFit[] pieces;

    private Curve(int[] sizes, LinearFit[] pieces) {
        this.sizes = sizes;
        this.pieces = pieces;
    }

    public static Curve of(LinearFit line) {
        return new Curve(new int[0], new LinearFit[] {line});
    }

    /** Outside the measured sizes, the line that fits the nearest two goes on from the nearest measurement. */
    public static Curve through(SortedMap<Integer, Double> points) {
        int[] sizes = points.keySet().stream().mapToInt(Integer::intValue).toArray();
        double[] costs =
                points.values().stream().mapToDouble(Double::doubleValue).toArray();
        int last = sizes.length - 1;
        LinearFit[] pieces = new LinearFit[sizes.length + 1];
        for (int i = 1; i <= last; i++) {
            pieces[i] = from(sizes[i], costs[i], (costs[i] - costs[i - 1]) / (sizes[i] - sizes[i - 1]));
        }
        double lowSlope =
                LinearFit.fit(last < 2 ? points : points.headMap(sizes[2])).perByte();
        pieces[0] = from(sizes[0], costs[0], Math.min(lowSlope, costs[0] / Math.max(1, sizes[0])));
        pieces[last + 1] = from(
                sizes[last],
                costs[last],
                LinearFit.fit(points.tailMap(sizes[Math.max(0, last - 1)])).perByte());
        return new Curve(sizes, pieces);
    }

    private static LinearFit from(int bytes, double cost, double slope) {
        return new LinearFit(slope, cost - slope * bytes);
    }

    public double at(int bytes) {
        int found = Arrays.binarySearch(sizes, bytes);
        return pieces[found >= 0 ? found : -found - 1].at(bytes);
    }

    /** The size itself if the measurements span it, or else the measured size that is nearest. */
    public int withinRange(int bytes) {
        return sizes.length == 0 ? bytes : Math.max(sizes[0], Math.min(sizes[sizes.length - 1], bytes));
    }
}
