package org.ubipri.prisec.gateway.tokens;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Select;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.Caller;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.link.Passwords;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.text.Text;

/** The stored tokens. Each call looks its token up afresh, so a revocation counts at once. */
@Component
public final class TokenService implements Caller.Directory {
    private static final Pattern MADE = Pattern.compile("prisec_[0-9a-f]{64}");
    private static final Caller FIRST = new Caller("first", "first token", Set.of(Scope.ADMIN.toString()), Set.of());

    private final Database database;
    private final byte[] firstHash;

    TokenService(Database database, FirstToken first) {
        this.database = database;
        this.firstHash = Passwords.hash(first.secret());
    }

    /** The prefix lets a scanner for leaked secrets know it. */
    static String newSecret() {
        return "prisec_" + KeyMaterial.random(256).exposeHex();
    }

    @Override
    public Optional<Caller> holderOf(String token) {
        if (Passwords.matches(token, firstHash)) {
            return Optional.of(FIRST);
        }
        if (isGuessable(token)) {
            // No stored token looks like it, so the store need not be asked.
            return Optional.empty();
        }
        Object hash = Passwords.hash(token);
        return database.transact(records -> Sql.of(records)
                .one(
                        "SELECT id, name, scopes, owners FROM tokens WHERE hash = ?",
                        row -> new Caller(row.text("id"), actorOf(row), Set.copyOf(scopesOf(row)), ownersOf(row)),
                        hash));
    }

    @Override
    public boolean isGuessable(String token) {
        return !MADE.matcher(token).matches();
    }

    /** The result has the secret, which cannot be had again. */
    Resource create(Site site, String creator, String name, Set<String> scopes, Set<String> owners) {
        String id = KeyMaterial.random(64).exposeHex();
        String secret = newSecret();
        String joined = String.join(" ", scopes);
        Sql.of(site.records())
                .update(
                        "INSERT INTO tokens (id, name, scopes, owners, hash, created_at, created_by)"
                                + " VALUES (?, ?, ?, ?, ?, ?, ?)",
                        id,
                        name,
                        joined,
                        owners.isEmpty() ? null : String.join(" ", owners),
                        Passwords.hash(secret),
                        System.currentTimeMillis(),
                        creator);
        String named = owners.isEmpty() ? "" : ", with the owners " + String.join(" ", owners);
        site.audit("TOKEN_CREATED", null, null, id + " " + Text.quote(name) + " for " + joined + named);
        return find(site, id).orElseThrow().with("token", secret);
    }

    static Optional<Resource> find(Site site, String id) {
        return Sql.of(site.records()).one("SELECT * FROM tokens WHERE id = ?", TokenService::describe, id);
    }

    List<Resource> list(Page page) {
        return database.browse(sql -> new Select("SELECT * FROM tokens")
                .where("id > ?", Optional.of(page.after()))
                .first(page.toFetch(), "id", sql, TokenService::describe));
    }

    /** Names can be shared and used again, so only the id tells who it was. */
    private static String actorOf(Row row) {
        return "token " + row.text("id") + " " + row.text("name");
    }

    private static Resource describe(Row row) {
        Set<String> owners = ownersOf(row);
        Resource token = new Resource()
                .with("id", row.text("id"))
                .with("name", row.text("name"))
                .with("scopes", scopesOf(row))
                .with("createdAt", row.time("created_at"))
                .with("createdBy", row.text("created_by"));
        return owners.isEmpty() ? token : token.with("owners", Caller.describeOwners(owners));
    }

    private static Set<String> ownersOf(Row row) {
        String owners = row.orNull("owners", row::text);
        return owners == null ? Set.of() : Set.of(owners.split(" ", -1));
    }

    private static List<String> scopesOf(Row row) {
        return List.of(row.text("scopes").split(" ", -1));
    }
}
