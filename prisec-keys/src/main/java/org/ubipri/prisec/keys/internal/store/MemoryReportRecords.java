package org.ubipri.prisec.keys.internal.store;

import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.keys.spi.store.ReportRecords;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** The part of {@link MemoryStore} that holds reports. */
final class MemoryReportRecords implements ReportRecords {
    private static final Comparator<Queued> BY_PLACE = Comparator.comparingLong(Queued::place);

    private record Queued(long place, Stored stored) {}

    private record Claim(long publisher, long endsAt) {}

    private final MemoryTable<Long, RequestHeader> newest;
    private final MemoryTable<RequestHeader, Queued> unpublished;
    private final MemoryTable<Long, Claim> claims;
    private long lastPlace;

    MemoryReportRecords(Deque<Runnable> undo) {
        newest = new MemoryTable<>(undo);
        unpublished = new MemoryTable<>(undo);
        claims = new MemoryTable<>(undo);
    }

    @Override
    public Optional<RequestHeader> newest(long deviceNumber) {
        return newest.get(deviceNumber);
    }

    @Override
    public void add(Stored stored) {
        newest.put(stored.report().deviceNumber(), stored.report());
        unpublished.put(stored.report(), new Queued(++lastPlace, stored));
    }

    @Override
    public Optional<Stored> unpublished(RequestHeader report) {
        return unpublished.get(report).map(Queued::stored);
    }

    @Override
    public int unpublishedCount(long deviceNumber) {
        return unpublished
                .where(queued -> queued.stored().report().deviceNumber() == deviceNumber, BY_PLACE)
                .size();
    }

    @Override
    public List<Stored> firstUnpublished(long publisher, long now, int most) {
        return unpublished.where(any -> true, BY_PLACE).stream()
                .map(Queued::stored)
                .filter(stored -> claims.get(stored.report().deviceNumber())
                        .filter(claim -> claim.publisher() != publisher && claim.endsAt() > now)
                        .isEmpty())
                .limit(most)
                .toList();
    }

    @Override
    public void setEnvelope(RequestHeader report, byte[] envelope) {
        Queued row = unpublished.get(report).orElseThrow();
        unpublished.put(report, new Queued(row.place(), row.stored().withEnvelope(envelope)));
    }

    @Override
    public void unsealFrom(RequestHeader first) {
        for (Queued row : unpublished.where(each -> each.stored().frame() != null, BY_PLACE)) {
            RequestHeader report = row.stored().report();
            if (report.deviceNumber() == first.deviceNumber() && ORDER.compare(report, first) >= 0) {
                unpublished.put(report, new Queued(row.place(), row.stored().withEnvelope(null)));
            }
        }
    }

    @Override
    public void remove(RequestHeader report) {
        unpublished.remove(report);
    }

    @Override
    public void claim(long deviceNumber, long publisher, long endsAt) {
        claims.put(deviceNumber, new Claim(publisher, endsAt));
    }

    @Override
    public void release(long deviceNumber, long publisher) {
        claims.get(deviceNumber)
                .filter(claim -> claim.publisher() == publisher)
                .ifPresent(own -> claims.remove(deviceNumber));
    }

    void forget(long deviceNumber) {
        newest.remove(deviceNumber);
        claims.remove(deviceNumber);
    }
}
