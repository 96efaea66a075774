package org.ubipri.prisec.bench.network;

import java.util.Locale;
import org.ubipri.prisec.bench.network.Competitor.Lap;

/** Prints each row as soon as it is known, so that a run that is cut short still gives some. */
final class ResultsTable {
    ResultsTable() {
        System.out.println("| Work | Measured | Against | Ratio | Target | Met |");
        System.out.println("|---|---|---|---|---|---|");
    }

    void rateAgainst(String work, Competitor ours, String peerName, Competitor peer, double leastRatio) {
        boolean met = ours.ratioTo(peer, Lap::perSecond) >= leastRatio;
        rate(work, ours, peerName, peer, leastRatio + "×", met);
    }

    void rateOfAtLeast(String work, Competitor ours, String peerName, Competitor peer, int leastPerSecond) {
        boolean met = ours.median(Lap::perSecond) >= leastPerSecond;
        rate(work, ours, peerName, peer, format("%,d/s", leastPerSecond), met);
    }

    void latency(String work, Competitor ours, String peerName, Competitor peer, double mostRatio) {
        double ratio = ours.ratioTo(peer, Lap::medianMillis);
        String against = peerName + ", " + millis(peer);
        row(work, millis(ours), against, ratio, "at most " + mostRatio + "×", ratio <= mostRatio);
    }

    /** For paced requests, where the target is to keep up. */
    void load(String work, Competitor ours, String peerName, Competitor peer, double perSecond) {
        String measured = format("%.0f%% of a core, %s", 100 * ours.median(Lap::cores), millis(ours));
        String against = format("%s, %.1f%%", peerName, 100 * peer.median(Lap::cores));
        boolean met = ours.median(Lap::perSecond) >= 0.99 * perSecond;
        row(work, measured, against, ours.ratioTo(peer, Lap::cores), format("keeps up with %,.0f/s", perSecond), met);
    }

    /** What is live cannot exceed the heap, so the check is that the collector has room to work. */
    void memory(String work, double mebibytes, String peerName, double peerMebibytes, int heap) {
        String against = format("%s, %.0f MiB", peerName, peerMebibytes);
        String target = "under half of a " + heap + " MiB heap";
        row(work, format("%.0f MiB", mebibytes), against, mebibytes / peerMebibytes, target, mebibytes < heap / 2.0);
    }

    private void rate(String work, Competitor ours, String peerName, Competitor peer, String target, boolean met) {
        String measured = format("%,.0f/s", ours.median(Lap::perSecond));
        String against = format("%s, %,.0f/s", peerName, peer.median(Lap::perSecond));
        row(work, measured, against, ours.ratioTo(peer, Lap::perSecond), target, met);
    }

    private void row(String work, String measured, String against, double ratio, String target, boolean met) {
        System.out.println(format(
                "| %s | %s | %s | %.2f× | %s | %s |", work, measured, against, ratio, target, met ? "yes" : "no"));
    }

    private static String millis(Competitor competitor) {
        return format(
                "%.2f ms (p99 %.2f, worst %,.0f)",
                competitor.median(Lap::medianMillis), competitor.latencyMillis(99), competitor.latencyMillis(100));
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
