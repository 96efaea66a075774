package org.ubipri.prisec.gateway.keys;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Select;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.suite.Suite;

@RestController
@RequestMapping("/api/v1/keys")
final class KeysController {
    private static final String KEYS =
            "SELECT id, channel, writer, scope, suite, state, cause, minted_at, retires_at, due_at FROM message_keys";
    private static final int HOLDERS_IN_A_LIST = 20;

    private final Database database;

    KeysController(Database database) {
        this.database = database;
    }

    @AllowedScopes(Scope.READ)
    @GetMapping
    ResponseEntity<byte[]> list(Call call) {
        Page page = call.page("state", "channel", "writer", "holder", "suite");
        Fields filters = page.filters();
        Select select = new Select(KEYS)
                .where("id < ?", page.afterNumber())
                .where(
                        "state = ?",
                        filters.optionalParsed(
                                "state", name -> Names.find("key state", name, List.of(Key.State.values()), Map.of())))
                .where("channel = ?", filters.optionalParsed("channel", Ids::check))
                .where("writer = ?", filters.optionalParsed("writer", Ids::check))
                .where("suite = ?", filters.optionalParsed("suite", Suite::parse))
                .where(
                        "EXISTS (SELECT 1 FROM holders WHERE key_id = message_keys.id AND reader = ?)",
                        filters.optionalParsed("holder", Ids::check));
        long now = call.administer(Site::now);
        List<Resource> keys = database.browse(
                sql -> select.first(page.toFetch(), "id DESC", sql, row -> describe(row, sql, now, HOLDERS_IN_A_LIST)));
        return Responses.ok(page.of(keys, "id"));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/{id}")
    ResponseEntity<byte[]> get(@PathVariable String id, Call call) {
        long number = numberOf(id);
        return Responses.ok(call.administer(site -> describe(site, number)));
    }

    @PostMapping("/{id}/retire")
    ResponseEntity<byte[]> retire(@PathVariable String id, Call call) {
        long number = numberOf(id);
        return Responses.ok(
                call.administer(site -> describe(site, site.retireKey(number).id())));
    }

    private static long numberOf(String id) {
        return Fields.of(Map.of("id", id)).number("id", 0, Long.MAX_VALUE);
    }

    private static Resource describe(Site site, long id) {
        Sql sql = Sql.of(site.records());
        return sql.one(KEYS + " WHERE id = ?", row -> describe(row, sql, site.now(), Integer.MAX_VALUE), id)
                .orElseThrow(() -> SiteException.notFound("key", Long.toString(id)));
    }

    private static Resource describe(Row row, Sql sql, long now, int mostHolders) {
        long id = row.number("id");
        boolean active = Key.State.valueOf(row.text("state")) == Key.State.ACTIVE;
        List<String> holders = new Select("SELECT reader FROM holders")
                .where("key_id = ?", Optional.of(id))
                .first(mostHolders, "key_id, reader", sql, holder -> holder.text("reader"));
        long holderCount = sql.one("SELECT COUNT(*) AS n FROM holders WHERE key_id = ?", count -> count.number("n"), id)
                .orElseThrow();
        return new Resource()
                .with("id", id)
                .with("channel", row.text("channel"))
                .with("writer", row.text("writer"))
                .with("scope", row.text("scope"))
                .with("suite", row.suite("suite"))
                .with("state", row.text("state"))
                .with("cause", active ? null : row.text("cause"))
                .with("mintedAt", row.time("minted_at"))
                .with("ageSeconds", Math.max(0, now - row.number("minted_at")) / 1000)
                .with("retiresAt", row.time("retires_at"))
                .with("destroysAt", active ? null : row.time("due_at"))
                .with("holders", holders)
                .with("holderCount", holderCount);
    }
}
