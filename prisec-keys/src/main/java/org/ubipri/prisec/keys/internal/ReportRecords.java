package org.ubipri.prisec.keys.internal;

import java.util.Comparator;
import java.util.Optional;
import org.ubipri.prisec.envelope.internal.RequestHeader;

/** What is remembered of the reports on each link. It goes with the link. */
public interface ReportRecords {
    /** Among the reports of one link. A run has no sign. */
    Comparator<RequestHeader> ORDER = (first, second) -> first.run() == second.run()
            ? Long.compare(first.sequence(), second.sequence())
            : Long.compareUnsigned(first.run(), second.run());

    /** The newest that was taken, whether or not it has been published. */
    Optional<RequestHeader> newest(long deviceNumber);

    /** Makes it the newest, and keeps its envelope. Its link's oldest envelopes go, so that {@code most} remain. */
    void add(RequestHeader report, byte[] envelope, int most);

    /** The envelope of a report that is not known to have been published. */
    Optional<byte[]> unpublished(RequestHeader report);

    /** Drops its envelope, and those of the earlier reports of its link. */
    void published(RequestHeader report);
}
