package org.ubipri.prisec.gateway.keys;

import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Select;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.suite.Suite;

/** Reads what an operator may see of the message keys. It never selects their bytes. */
@Component
final class MessageKeyStore {
    private static final String KEYS =
            "SELECT id, channel, writer, scope, suite, form, slots, state, cause, minted_at, retires_at, due_at"
                    + " FROM message_keys";
    private static final int HOLDERS_IN_A_LIST = 20;

    private final Database database;

    record Filter(
            Optional<Long> before,
            Optional<Key.State> state,
            Optional<String> channel,
            Optional<String> writer,
            Optional<Suite> suite,
            Optional<String> holder) {}

    MessageKeyStore(Database database) {
        this.database = database;
    }

    List<Resource> newestFirst(Filter filter, int most, long now) {
        Select select = new Select(KEYS)
                .where("id < ?", filter.before())
                .where("state = ?", filter.state())
                .where("channel = ?", filter.channel())
                .where("writer = ?", filter.writer())
                .where("suite = ?", filter.suite())
                .where("EXISTS (SELECT 1 FROM holders WHERE key_id = message_keys.id AND reader = ?)", filter.holder());
        return database.browse(
                sql -> select.first(most, "id DESC", sql, row -> describe(row, sql, now, HOLDERS_IN_A_LIST)));
    }

    /** With all of its holders. */
    static Resource require(Site site, long id) {
        Sql sql = Sql.of(site.records());
        return sql.one(KEYS + " WHERE id = ?", row -> describe(row, sql, site.now(), Integer.MAX_VALUE), id)
                .orElseThrow(() -> SiteException.notFound("key", Long.toString(id)));
    }

    private static Resource describe(Row row, Sql sql, long now, int mostHolders) {
        long id = row.number("id");
        boolean active = Key.State.valueOf(row.text("state")) == Key.State.ACTIVE;
        Proof proof = row.proof("form", "slots");
        List<String> holders = sql.texts(
                "SELECT reader FROM holders WHERE key_id = ? ORDER BY key_id, reader FETCH FIRST ? ROWS ONLY",
                id,
                mostHolders);

        return new Resource()
                .with("id", id)
                .with("channel", row.text("channel"))
                .with("writer", row.text("writer"))
                .with("scope", row.text("scope"))
                .with("suite", row.suite("suite"))
                .with("proof", ProofField.of(proof, row.suite("suite")))
                .with("state", row.text("state"))
                .with("cause", active ? null : row.text("cause"))
                .with("mintedAt", row.time("minted_at"))
                .with("ageSeconds", Math.max(0, now - row.number("minted_at")) / 1000)
                .with("retiresAt", row.time("retires_at"))
                .with("destroysAt", active ? null : row.time("due_at"))
                .with("holders", holders)
                .with("holderCount", sql.number("SELECT COUNT(*) FROM holders WHERE key_id = ?", id));
    }
}
