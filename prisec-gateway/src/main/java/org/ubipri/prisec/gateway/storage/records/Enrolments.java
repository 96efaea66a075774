package org.ubipri.prisec.gateway.storage.records;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.LinkState;

/** The table of each device's latest enrolment code. */
public record Enrolments(Sql sql) {
    public enum State {
        OPEN,
        EXPIRED,
        /** The database has been restored since it was issued, or the token that issued it was revoked. */
        CANCELLED,
        /** It was exchanged for credentials that have never been used, so the answer may have been lost. */
        UNCONFIRMED,
        COMPLETE
    }

    /** {@code token} is the id of the token or the person that issued it. The last three are null until it is used. */
    public record Code(
            String device,
            State state,
            String token,
            String issuedBy,
            Instant issuedAt,
            Instant expiresAt,
            @Nullable Instant usedAt,
            @Nullable String usedFrom,
            @Nullable Long number) {}

    private static final String SELECT =
            "SELECT e.*, l.stage FROM enrolments e LEFT JOIN links l ON l.number = e.link WHERE ";

    public static Enrolments of(Site site) {
        return new Enrolments(Sql.of(site.records()));
    }

    public Optional<Code> ofDevice(String device, long now) {
        return one("e.device = ?", device, now);
    }

    public Optional<Code> openWith(byte[] codeHash, long now) {
        return one("e.code_hash = ?", codeHash, now).filter(code -> code.state() == State.OPEN);
    }

    /** For a device that has none. A backup cannot tell whether a code was used later, so it is tied to this epoch. */
    public void add(String device, byte[] codeHash, String tokenId, String actor, long now, long expiresAt) {
        sql.update(
                "INSERT INTO enrolments (device, code_hash, epoch, token, issued_by, issued_at, expires_at)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?)",
                device,
                codeHash,
                Counters.EPOCH.get(sql),
                tokenId,
                actor,
                now,
                expiresAt);
    }

    /** For a device that has none. Nothing of the code itself is kept. */
    public void addUsed(Code code, long now, String address, long number) {
        sql.update(
                "INSERT INTO enrolments (device, epoch, token, issued_by, issued_at, expires_at, used_at, used_from, link)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                code.device(),
                Counters.EPOCH.get(sql),
                code.token(),
                code.issuedBy(),
                code.issuedAt().toEpochMilli(),
                code.expiresAt().toEpochMilli(),
                now,
                address,
                number);
    }

    public void cancelIssuedBy(String tokenId) {
        sql.update("UPDATE enrolments SET code_hash = NULL WHERE token = ?", tokenId);
    }

    public void delete(String device) {
        sql.update("DELETE FROM enrolments WHERE device = ?", device);
    }

    /** A site file asks this of thousands of devices that have no row, so the cheap question comes first. */
    boolean isOpen(String device, long now) {
        return sql.exists("SELECT device FROM enrolments WHERE device = ?", device)
                && ofDevice(device, now).orElseThrow().state() == State.OPEN;
    }

    private Optional<Code> one(String condition, Object value, long now) {
        long epoch = Counters.EPOCH.get(sql);
        return sql.one(
                SELECT + condition,
                row -> new Code(
                        row.text("device"),
                        stateOf(row, epoch, now),
                        row.text("token"),
                        row.text("issued_by"),
                        row.time("issued_at"),
                        row.time("expires_at"),
                        row.orNull("used_at", row::time),
                        row.orNull("used_from", row::text),
                        row.orNull("link", row::number)),
                value);
    }

    private static State stateOf(Row row, long epoch, long now) {
        if (row.orNull("link", row::number) != null) {
            return LinkState.Stage.UNCONFIRMED.name().equals(row.orNull("stage", row::text))
                    ? State.UNCONFIRMED
                    : State.COMPLETE;
        }
        if (now >= row.number("expires_at")) {
            return State.EXPIRED;
        }
        boolean hasCode = row.orNull("code_hash", row::bytes) != null;
        return hasCode && row.number("epoch") == epoch ? State.OPEN : State.CANCELLED;
    }
}
