package org.ubipri.prisec.gateway.storage.records;

import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.store.ReportRecords;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** The part of {@link JdbcRecords} that holds reports. */
record JdbcReportRecords(Sql sql) implements ReportRecords {
    private static final String ONE_REPORT = " WHERE link = ? AND run = ? AND sequence = ?";

    @Override
    public Optional<RequestHeader> newest(long deviceNumber) {
        return sql.one("SELECT * FROM newest_reports WHERE link = ?", JdbcReportRecords::read, deviceNumber);
    }

    @Override
    public void add(Stored stored) {
        long link = stored.report().deviceNumber();
        long run = flipped(stored.report().run());
        long sequence = stored.report().sequence();
        sql.upsert(
                "UPDATE newest_reports SET run = ?, sequence = ? WHERE link = ?",
                "INSERT INTO newest_reports (run, sequence, link) VALUES (?, ?, ?)",
                run,
                sequence,
                link);
        long last = sql.number("SELECT MAX(place) FROM unpublished_reports");
        sql.update(
                "INSERT INTO unpublished_reports (link, run, sequence, place, stored_at, device, topic, frame, envelope)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                link,
                run,
                sequence,
                last + 1,
                stored.storedAt(),
                stored.device(),
                stored.topic(),
                stored.frame(),
                stored.envelope());
    }

    @Override
    public Optional<Stored> unpublished(RequestHeader report) {
        return sql.one(
                "SELECT * FROM unpublished_reports" + ONE_REPORT,
                JdbcReportRecords::readStored,
                report.deviceNumber(),
                flipped(report.run()),
                report.sequence());
    }

    @Override
    public int unpublishedCount(long deviceNumber) {
        return (int) sql.number("SELECT COUNT(*) FROM unpublished_reports WHERE link = ?", deviceNumber);
    }

    @Override
    public List<Stored> firstUnpublished(long publisher, long now, int most) {
        return sql.list(
                "SELECT * FROM unpublished_reports"
                        + " WHERE link NOT IN (SELECT link FROM report_claims WHERE publisher <> ? AND ends_at > ?)"
                        + " ORDER BY place, link, run, sequence FETCH FIRST ? ROWS ONLY",
                JdbcReportRecords::readStored,
                publisher,
                now,
                most);
    }

    @Override
    public void setEnvelope(RequestHeader report, byte[] envelope) {
        sql.update(
                "UPDATE unpublished_reports SET envelope = ?" + ONE_REPORT,
                envelope,
                report.deviceNumber(),
                flipped(report.run()),
                report.sequence());
    }

    @Override
    public void unsealFrom(RequestHeader report) {
        long run = flipped(report.run());
        sql.update(
                "UPDATE unpublished_reports SET envelope = NULL"
                        + " WHERE link = ? AND (run > ? OR (run = ? AND sequence >= ?)) AND frame IS NOT NULL",
                report.deviceNumber(),
                run,
                run,
                report.sequence());
    }

    @Override
    public void remove(RequestHeader report) {
        sql.update(
                "DELETE FROM unpublished_reports" + ONE_REPORT,
                report.deviceNumber(),
                flipped(report.run()),
                report.sequence());
    }

    @Override
    public void claim(long link, long publisher, long endsAt) {
        sql.upsert(
                "UPDATE report_claims SET publisher = ?, ends_at = ? WHERE link = ?",
                "INSERT INTO report_claims (publisher, ends_at, link) VALUES (?, ?, ?)",
                publisher,
                endsAt,
                link);
    }

    @Override
    public void release(long link, long publisher) {
        sql.update("DELETE FROM report_claims WHERE link = ? AND publisher = ?", link, publisher);
    }

    void forget(long link) {
        sql.update("DELETE FROM newest_reports WHERE link = ?", link);
        sql.update("DELETE FROM report_claims WHERE link = ?", link);
    }

    private static Stored readStored(Row row) {
        return new Stored(
                read(row),
                row.text("device"),
                row.text("topic"),
                row.number("stored_at"),
                row.orNull("frame", row::bytes),
                row.orNull("envelope", row::bytes));
    }

    private static RequestHeader read(Row row) {
        return new RequestHeader(row.number("link"), flipped(row.number("run")), row.number("sequence"));
    }

    /** To and from the stored form, whose signed order is that of the unsigned runs. */
    private static long flipped(long run) {
        return run ^ Long.MIN_VALUE;
    }
}
