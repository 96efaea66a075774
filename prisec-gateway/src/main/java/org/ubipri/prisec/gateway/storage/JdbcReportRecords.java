package org.ubipri.prisec.gateway.storage;

import java.util.Optional;
import org.ubipri.prisec.envelope.internal.RequestHeader;
import org.ubipri.prisec.keys.internal.ReportRecords;

/** The part of {@link JdbcRecords} that holds reports. */
final class JdbcReportRecords implements ReportRecords {
    private final Sql sql;

    JdbcReportRecords(Sql sql) {
        this.sql = sql;
    }

    @Override
    public Optional<RequestHeader> newest(long deviceNumber) {
        return sql.one("SELECT * FROM newest_reports WHERE link = ?", JdbcReportRecords::read, deviceNumber);
    }

    @Override
    public void add(RequestHeader report, byte[] envelope, int most) {
        long link = report.deviceNumber();
        long run = flipped(report.run());
        sql.upsert(
                "UPDATE newest_reports SET run = ?, sequence = ? WHERE link = ?",
                "INSERT INTO newest_reports (run, sequence, link) VALUES (?, ?, ?)",
                run,
                report.sequence(),
                link);
        sql.update(
                "INSERT INTO unpublished_reports (link, run, sequence, envelope) VALUES (?, ?, ?, ?)",
                link,
                run,
                report.sequence(),
                envelope);
        sql.one(
                        "SELECT link, run, sequence FROM unpublished_reports WHERE link = ?"
                                + " ORDER BY run DESC, sequence DESC OFFSET ? ROWS FETCH FIRST ROW ONLY",
                        JdbcReportRecords::read,
                        link,
                        most)
                .ifPresent(this::dropUpTo);
    }

    @Override
    public Optional<byte[]> unpublished(RequestHeader report) {
        return sql.one(
                "SELECT envelope FROM unpublished_reports WHERE link = ? AND run = ? AND sequence = ?",
                row -> row.bytes("envelope"),
                report.deviceNumber(),
                flipped(report.run()),
                report.sequence());
    }

    @Override
    public void published(RequestHeader report) {
        dropUpTo(report);
    }

    void forget(long link) {
        sql.update("DELETE FROM newest_reports WHERE link = ?", link);
        sql.update("DELETE FROM unpublished_reports WHERE link = ?", link);
    }

    private void dropUpTo(RequestHeader report) {
        long run = flipped(report.run());
        sql.update(
                "DELETE FROM unpublished_reports WHERE link = ? AND (run < ? OR (run = ? AND sequence <= ?))",
                report.deviceNumber(),
                run,
                run,
                report.sequence());
    }

    private static RequestHeader read(Row row) {
        return new RequestHeader(row.number("link"), flipped(row.number("run")), row.number("sequence"));
    }

    /** To and from the stored form, whose signed order is that of the unsigned runs. */
    private static long flipped(long run) {
        return run ^ Long.MIN_VALUE;
    }
}
