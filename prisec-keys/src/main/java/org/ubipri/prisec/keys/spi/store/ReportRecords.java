package org.ubipri.prisec.keys.spi.store;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** The newest report of each link, which goes with the link, and the reports that wait for the broker, which do not. */
public interface ReportRecords {
    /** Among the reports of one link. A run has no sign. */
    Comparator<RequestHeader> ORDER = (first, second) -> first.run() == second.run()
            ? Long.compare(first.sequence(), second.sequence())
            : Long.compareUnsigned(first.run(), second.run());

    /**
     * A report that the broker is not known to have.
     *
     * @param frame as the node sent it; null if only the envelope was stored
     * @param envelope null while it has yet to be sealed
     */
    record Stored(
            RequestHeader report,
            String device,
            String topic,
            long storedAt,
            byte @Nullable [] frame,
            byte @Nullable [] envelope) {

        public Stored withEnvelope(byte @Nullable [] other) {
            return new Stored(report, device, topic, storedAt, frame, other);
        }
    }

    /** The newest that was taken, whether or not it has been published. */
    Optional<RequestHeader> newest(long deviceNumber);

    /** Makes it its link's newest, and puts it at the end of the queue. */
    void add(Stored report);

    Optional<Stored> unpublished(RequestHeader report);

    int unpublishedCount(long deviceNumber);

    /** The head of the queue, without the links on which another publisher has a claim now. */
    List<Stored> firstUnpublished(long publisher, long now, int most);

    void setEnvelope(RequestHeader report, byte[] envelope);

    /** Drops the envelopes of this report and of the later ones of its link, where there is a frame to seal again. */
    void unsealFrom(RequestHeader report);

    void remove(RequestHeader report);

    /** Replaces any claim on the link. */
    void claim(long deviceNumber, long publisher, long endsAt);

    /** Does nothing if the claim is another's. */
    void release(long deviceNumber, long publisher);
}
