package org.ubipri.prisec.gateway.storage.records;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.masterkey.WrappedColumn;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries.Kind;
import org.ubipri.prisec.keys.spi.site.DeclaredSuites;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.store.SiteRecords.LinkSecrets;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.Implementation;

/** The part of {@link JdbcRecords} that holds links. Every request needs one, so the recent ones stay unwrapped. */
final class JdbcLinks {
    private static final String CURRENT_OF_DEVICE =
            "SELECT * FROM links WHERE device = ? AND stage IN ('CURRENT', 'UNCONFIRMED')";

    private final Sql sql;
    private final MasterKey masterKey;
    private final Map<Long, Stored> byNumber;
    private final Map<String, Long> numbers;
    private final Caches caches;

    private final class Stored {
        final LinkState link;
        private final byte[] upKey;
        private final byte[] downKey;
        private final byte[] passwordHash;
        private @Nullable LinkSecrets secrets;

        Stored(Row row) {
            link = new LinkState(
                    row.text("device"),
                    row.number("number"),
                    row.suite("suite"),
                    row.flag("low_battery"),
                    row.orNull("abilities", column -> Abilities.ofBits((int) row.number(column))),
                    row.orNull(
                            "declared_suites",
                            column -> new DeclaredSuites(
                                    row.suites(column), row.number("declared_run"), row.flag("declared_shared"))),
                    Implementation.ofByte((int) row.number("implementation")),
                    LinkState.Stage.valueOf(row.text("stage")));
            upKey = row.bytes("up_key");
            downKey = row.bytes("down_key");
            passwordHash = row.bytes("password_hash");
        }

        LinkSecrets secrets() {
            if (secrets == null) {
                secrets = new LinkSecrets(
                        masterKey.unwrap(upKey, placeOf(WrappedColumn.UP_KEY, link)),
                        masterKey.unwrap(downKey, placeOf(WrappedColumn.DOWN_KEY, link)),
                        passwordHash);
            }
            return secrets;
        }
    }

    JdbcLinks(Sql sql, MasterKey masterKey, Caches caches) {
        this.caches = caches;
        this.byNumber = caches.byNumber(Kind.LINK);
        this.numbers = caches.byId(Kind.LINK_OF_DEVICE);
        this.sql = sql;
        this.masterKey = masterKey;
    }

    Optional<LinkState> of(String device) {
        Long number = numbers.get(device);
        return (number == null ? load(CURRENT_OF_DEVICE, device) : stored(number)).map(stored -> stored.link);
    }

    List<LinkState> allOf(String device) {
        List<LinkState> all = sql.list("SELECT * FROM links WHERE device = ?", row -> new Stored(row).link, device);
        all.sort(Comparator.comparingLong(LinkState::number).reversed());
        return all;
    }

    Optional<LinkState> numbered(long number) {
        return stored(number).map(stored -> stored.link);
    }

    LinkSecrets secretsOf(LinkState link) {
        return stored(link.number()).orElseThrow().secrets();
    }

    void add(LinkState link, LinkSecrets secrets) {
        sql.update(
                "INSERT INTO links (number, device, suite, low_battery, stage, up_key, down_key, password_hash)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                link.number(),
                link.device(),
                link.suite(),
                link.lowBattery(),
                link.stage(),
                masterKey.wrap(secrets.upKey(), placeOf(WrappedColumn.UP_KEY, link)),
                masterKey.wrap(secrets.downKey(), placeOf(WrappedColumn.DOWN_KEY, link)),
                secrets.passwordHash());
    }

    void update(LinkState link) {
        Abilities abilities = link.abilities();
        DeclaredSuites declared = link.declared();
        sql.update(
                "UPDATE links SET low_battery = ?, abilities = ?, declared_suites = ?, implementation = ?,"
                        + " declared_run = ?, declared_shared = ?, stage = ? WHERE number = ?",
                link.lowBattery(),
                abilities == null ? null : abilities.bits(),
                declared == null ? null : Sql.numbersOf(declared.suites()),
                link.implementation().ordinal(),
                declared == null ? 0 : declared.run(),
                declared != null && declared.shared(),
                link.stage(),
                link.number());
        changed(link);
    }

    void delete(LinkState link) {
        sql.update("DELETE FROM links WHERE number = ?", link.number());
        changed(link);
    }

    private void changed(LinkState link) {
        caches.invalidate(Kind.LINK, link.number());
        caches.invalidate(Kind.LINK_OF_DEVICE, link.device());
    }

    private Optional<Stored> stored(long number) {
        Stored known = byNumber.get(number);
        return known == null ? load("SELECT * FROM links WHERE number = ?", number) : Optional.of(known);
    }

    /** Absence is not remembered, or anyone could push out the true links by naming false ones. */
    private Optional<Stored> load(String query, Object value) {
        Optional<Stored> found = sql.one(query, Stored::new, value);
        found.ifPresent(stored -> {
            byNumber.put(stored.link.number(), stored);
            if (stored.link.isCurrent()) {
                numbers.put(stored.link.device(), stored.link.number());
            }
        });
        return found;
    }

    private static String placeOf(WrappedColumn key, LinkState link) {
        return key.placeOf(link.number(), link.device(), link.suite());
    }
}
