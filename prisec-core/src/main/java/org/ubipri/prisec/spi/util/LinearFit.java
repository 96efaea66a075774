package org.ubipri.prisec.spi.util;

import java.util.Map;

/** A cost of {@code perByte * bytes + fixed}. */
public record LinearFit(double perByte, double fixed) {
    public double at(double bytes) {
        return perByte * bytes + fixed;
    }

    /**
     * The line with the least squared relative error, so that a megabyte does not drown out 16 bytes. Neither
     * coefficient is negative, and a single size gives a cost in proportion to size.
     */
    public static LinearFit fit(Map<Integer, Double> costByBytes) {
        double weights = 0;
        double sumX = 0;
        double sumY = 0;
        double sumXx = 0;
        double sumXy = 0;
        for (Map.Entry<Integer, Double> point : costByBytes.entrySet()) {
            double x = point.getKey();
            double y = point.getValue();
            double weight = 1 / (y * y);
            weights += weight;
            sumX += weight * x;
            sumY += weight * y;
            sumXx += weight * x * x;
            sumXy += weight * x * y;
        }
        LinearFit flat = new LinearFit(0, sumY / weights);
        LinearFit proportional = sumXx == 0 ? flat : new LinearFit(sumXy / sumXx, 0);
        double spread = weights * sumXx - sumX * sumX;
        if (costByBytes.size() == 1 || spread <= 0) {
            return proportional;
        }
        double slope = (weights * sumXy - sumX * sumY) / spread;
        double intercept = (sumY - slope * sumX) / weights;
        if (slope < 0) {
            return flat;
        }
        return intercept < 0 ? proportional : new LinearFit(slope, intercept);
    }
}
