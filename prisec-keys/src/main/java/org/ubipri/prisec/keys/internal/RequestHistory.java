package org.ubipri.prisec.keys.internal;

import java.util.Optional;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.internal.Link;
import org.ubipri.prisec.envelope.internal.Request;
import org.ubipri.prisec.envelope.internal.RequestHeader;
import org.ubipri.prisec.keys.internal.ReplayRecords.Run;

/** Tells a request from its replay, in the store, so that restarts and replicas agree. */
final class RequestHistory {
    /** Runs are kept as long as their link, so a device must not start them at any rate. */
    static final Limits NEW_RUNS = new Limits(10, 2000, 0);

    enum Verdict {
        /** It is the latest of its run, so what it says of the battery is current. */
        NEWEST,
        /** It may be answered, but its battery level is old or known. */
        ANSWER,
        IGNORE
    }

    private final WriteQuota newRuns = new WriteQuota(NEW_RUNS);

    /** Uses up the request's sequence. */
    Verdict admit(Turn turn, Link link, RequestHeader header, Request request) {
        int battery = batteryOf(request);
        // A RENEW changes nothing but by its battery level, so most are answered without a write to the disk.
        boolean renews = request instanceof Request.Renew;
        if (renews && battery == Request.UNKNOWN_BATTERY) {
            return Verdict.ANSWER;
        }
        ReplayRecords records = turn.records().replays();
        Optional<Run> known = records.run(link.number(), header.run());
        Run run = known.orElse(Run.NEW);
        boolean newest = header.sequence() > run.sequences().highest();
        if (renews && (!newest || battery == run.batteryPercent())) {
            return Verdict.ANSWER;
        }
        if (known.isEmpty() && !newRuns.tryTake(link.device(), turn.now())) {
            turn.recordRefusal(
                    Reason.BUSY,
                    link.device(),
                    null,
                    null,
                    "over the limit of " + NEW_RUNS.writesPerSecond() + " new runs a second; keep the client open");
            return Verdict.IGNORE;
        }
        Optional<SeenNumbers> sequences = run.sequences().adding(header.sequence());
        if (sequences.isEmpty()) {
            return Verdict.IGNORE;
        }
        int reported = newest && battery != Request.UNKNOWN_BATTERY ? battery : run.batteryPercent();
        records.putRun(link.number(), header.run(), new Run(sequences.get(), reported));
        return newest ? Verdict.NEWEST : Verdict.ANSWER;
    }

    static int batteryOf(Request request) {
        if (request instanceof Request.Write write) {
            return write.batteryPercent();
        }
        return request instanceof Request.Renew renew ? renew.batteryPercent() : Request.UNKNOWN_BATTERY;
    }
}
