package org.ubipri.prisec.gateway.storage.records;

import java.util.Optional;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.masterkey.WrappedColumn;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.store.OscoreRecords;
import org.ubipri.prisec.keys.spi.store.SequenceWindow;

/** The part of {@link JdbcRecords} that holds OSCORE contexts. */
record JdbcOscoreRecords(Sql sql, MasterKey masterKey) implements OscoreRecords {
    @Override
    public Optional<Context> of(String device) {
        return sql.one("SELECT * FROM oscore_contexts WHERE device = ?", JdbcOscoreRecords::read, device);
    }

    @Override
    public Optional<Keyed> numbered(long number) {
        return sql.one(
                "SELECT * FROM oscore_contexts WHERE number = ?",
                row -> {
                    Context context = read(row);
                    return new Keyed(
                            context,
                            masterKey.unwrap(row.bytes("master_secret"), placeOf(context)),
                            row.bytes("master_salt"));
                },
                number);
    }

    @Override
    public void add(Keyed keyed) {
        Context context = keyed.context();
        sql.update(
                "INSERT INTO oscore_contexts (number, device, suite, master_secret, master_salt, highest, recent, seen_at)"
                        + " VALUES (?, ?, ?, ?, ?, -1, 0, 0)",
                context.number(),
                context.device(),
                context.suite(),
                masterKey.wrap(keyed.masterSecret(), placeOf(context)),
                keyed.masterSalt());
        sql.update("UPDATE devices SET enrolling_token = NULL WHERE id = ?", context.device());
    }

    @Override
    public void delete(Context context) {
        sql.update("DELETE FROM oscore_contexts WHERE number = ?", context.number());
    }

    @Override
    public Optional<SequenceWindow> window(Context context) {
        return sql.one(
                "SELECT highest, recent, seen_at FROM oscore_contexts WHERE number = ?",
                row -> new SequenceWindow(row.number("highest"), row.number("recent"), row.number("seen_at")),
                context.number());
    }

    @Override
    public void putWindow(Context context, SequenceWindow window) {
        sql.update(
                "UPDATE oscore_contexts SET highest = ?, recent = ?, seen_at = ? WHERE number = ?",
                window.highest(),
                window.recent(),
                window.seenAt(),
                context.number());
    }

    private static Context read(Row row) {
        return new Context(row.text("device"), row.number("number"), row.suite("suite"));
    }

    private static String placeOf(Context context) {
        return WrappedColumn.OSCORE_SECRET.placeOf(context.number(), context.device(), context.suite());
    }
}
