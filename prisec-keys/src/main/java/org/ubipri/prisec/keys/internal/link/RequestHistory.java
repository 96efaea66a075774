package org.ubipri.prisec.keys.internal.link;

import java.util.Optional;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.lifecycle.DeviceRateLimit;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.store.ReplayRecords;
import org.ubipri.prisec.keys.spi.store.ReplayRecords.Run;
import org.ubipri.prisec.keys.spi.store.SeenNumbers;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** Tells a request from its replay, in the store, so that restarts and replicas agree. */
final class RequestHistory {
    /** Runs are kept as long as their link, so a device must not start them at any rate. */
    private static final int NEW_RUNS_PER_SECOND = 10;

    private static final int NEW_RUNS_IN_A_BURST = 2000;

    /** A longer BATCH is answered only once, so that a recording of it cannot keep the store busy. */
    private static final int MOST_PARTS_REPEATED = 8;

    enum Verdict {
        /** As NEWEST, and its run has not been seen before. */
        FIRST,
        /** It is the latest of its run, so what it says of the battery is current. */
        NEWEST,
        /** It may be answered, but its battery level is old or known. */
        ANSWER,
        IGNORE
    }

    private final DeviceRateLimit newRuns = new DeviceRateLimit(NEW_RUNS_PER_SECOND, NEW_RUNS_IN_A_BURST);

    /** Uses up the request's sequence. */
    Verdict admit(KeyTransaction tx, LinkState link, RequestHeader header, LinkRequest request) {
        int battery = batteryOf(request);
        boolean repeatable = isRepeatable(request);
        if (repeatable && battery == LinkRequest.UNKNOWN_BATTERY) {
            return Verdict.ANSWER;
        }
        ReplayRecords records = tx.records().replays();
        Optional<Run> known = records.run(link.number(), header.run());
        Run run = known.orElse(Run.NEW);
        boolean newest = header.sequence() > run.sequences().highest();
        if (repeatable && (!newest || battery == run.batteryPercent())) {
            return Verdict.ANSWER;
        }
        Optional<SeenNumbers> sequences = run.sequences().adding(header.sequence());
        if (sequences.isEmpty()) {
            return Verdict.IGNORE;
        }
        tx.records().requireWriting();
        if (known.isEmpty() && !newRuns.tryTakeIn(tx, link.device())) {
            tx.recordRefusal(
                    Reason.BUSY,
                    link.device(),
                    null,
                    null,
                    "over the limit of " + NEW_RUNS_PER_SECOND + " new runs a second; keep the client open");
            return Verdict.IGNORE;
        }
        int reported = newest && battery != LinkRequest.UNKNOWN_BATTERY ? battery : run.batteryPercent();
        records.putRun(link.number(), header.run(), new Run(sequences.get(), reported));
        if (known.isEmpty()) {
            return Verdict.FIRST;
        }
        return newest ? Verdict.NEWEST : Verdict.ANSWER;
    }

    /** Whether {@link #admit} would ignore it as a replay. It uses nothing up. */
    static boolean isReplay(KeyTransaction tx, LinkState link, RequestHeader header, LinkRequest request) {
        return !isRepeatable(request)
                && tx.records()
                        .replays()
                        .run(link.number(), header.run())
                        .filter(run -> run.sequences().adding(header.sequence()).isEmpty())
                        .isPresent();
    }

    /** Whether it only asks about keys that its sender has already. */
    static boolean onlyAsks(LinkRequest request) {
        return !(request instanceof LinkRequest.Fresh)
                && request.parts().stream()
                        .allMatch(part -> part instanceof LinkRequest.Renew || part instanceof LinkRequest.Check);
    }

    /** The last level that it reports. */
    static int batteryOf(LinkRequest request) {
        int battery = LinkRequest.UNKNOWN_BATTERY;
        for (LinkRequest part : request.parts()) {
            if (part instanceof LinkRequest.Write write) {
                battery = write.batteryPercent();
            } else if (part instanceof LinkRequest.Renew renew) {
                battery = renew.batteryPercent();
            }
        }
        return battery;
    }

    /** RENEW and CHECK change nothing but by a battery level, so most are answered without a write to the disk. */
    private static boolean isRepeatable(LinkRequest request) {
        return onlyAsks(request) && request.parts().size() <= MOST_PARTS_REPEATED;
    }
}
