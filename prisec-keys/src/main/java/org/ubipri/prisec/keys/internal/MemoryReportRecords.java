package org.ubipri.prisec.keys.internal;

import java.util.Comparator;
import java.util.Deque;
import java.util.Optional;
import org.ubipri.prisec.envelope.internal.RequestHeader;

/** The part of {@link MemoryStore} that holds reports. */
final class MemoryReportRecords implements ReportRecords {
    private record Unpublished(RequestHeader report, byte[] envelope) {}

    private final MemoryTable<Long, RequestHeader> newest;
    private final MemoryTable<RequestHeader, Unpublished> unpublished;

    MemoryReportRecords(Deque<Runnable> undo) {
        newest = new MemoryTable<>(undo);
        unpublished = new MemoryTable<>(undo);
    }

    @Override
    public Optional<RequestHeader> newest(long deviceNumber) {
        return newest.get(deviceNumber);
    }

    @Override
    public void add(RequestHeader report, byte[] envelope, int most) {
        newest.put(report.deviceNumber(), report);
        unpublished.put(report, new Unpublished(report, envelope));
        unpublished.keepLast(
                most,
                other -> other.deviceNumber() == report.deviceNumber(),
                Comparator.comparing(Unpublished::report, ORDER));
    }

    @Override
    public Optional<byte[]> unpublished(RequestHeader report) {
        return unpublished.get(report).map(Unpublished::envelope);
    }

    @Override
    public void published(RequestHeader report) {
        unpublished.removeKeys(
                other -> other.deviceNumber() == report.deviceNumber() && ORDER.compare(other, report) <= 0);
    }

    void forget(long deviceNumber) {
        newest.remove(deviceNumber);
        unpublished.removeKeys(report -> report.deviceNumber() == deviceNumber);
    }
}
