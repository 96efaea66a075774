package org.ubipri.prisec.gateway.tokens;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Select;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.link.Passwords;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;

/** The table of tokens. It holds a hash of each secret, and never the secret. Its static methods run in a site's transaction. */
@Component
final class TokenStore {
    private static final String ALL = "SELECT id, name, scopes, owners, created_at, created_by, expires_at,"
            + " last_used_at, person, granted_under FROM tokens";

    private final Database database;

    TokenStore(Database database) {
        this.database = database;
    }

    static void insert(Site site, Token token, String secret) {
        Instant expiresAt = token.expiresAt();
        Token.Session session = token.session();
        Sql.of(site.records())
                .update(
                        "INSERT INTO tokens (id, name, scopes, owners, hash, created_at, created_by, expires_at,"
                                + " person, granted_under) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                        token.id(),
                        token.name(),
                        String.join(" ", token.scopes()),
                        token.owners().isEmpty() ? null : String.join(" ", token.owners()),
                        Passwords.hash(secret),
                        token.createdAt().toEpochMilli(),
                        token.createdBy(),
                        expiresAt == null ? null : expiresAt.toEpochMilli(),
                        session == null ? null : session.person(),
                        session == null ? null : session.grantedUnder().digest());
    }

    static void setScopes(Site site, String id, List<String> scopes) {
        Sql.of(site.records()).update("UPDATE tokens SET scopes = ? WHERE id = ?", String.join(" ", scopes), id);
    }

    static void delete(Site site, String id) {
        Sql.of(site.records()).update("DELETE FROM tokens WHERE id = ?", id);
    }

    static int deleteExpiredSessions(Site site) {
        return Sql.of(site.records())
                .update("DELETE FROM tokens WHERE person IS NOT NULL AND expires_at <= ?", site.now());
    }

    static List<Token> withScopeStarting(Site site, String prefix) {
        return Sql.of(site.records())
                .list(
                        ALL + " WHERE POSITION(? IN CONCAT(' ', scopes)) > 0 ORDER BY id",
                        TokenStore::read,
                        " " + prefix);
    }

    static Optional<Token> find(Site site, String id) {
        return Sql.of(site.records()).one(ALL + " WHERE id = ?", TokenStore::read, id);
    }

    /** Nothing is cached, so a revocation counts from the next call. */
    Optional<Token> findBySecret(String secret) {
        Object hash = Passwords.hash(secret);
        return database.transact(
                LockPlan.READ, records -> Sql.of(records).one(ALL + " WHERE hash = ?", TokenStore::read, hash));
    }

    /** A later time, which another gateway has saved, stays. */
    void saveUses(Map<String, Instant> byId) {
        database.transact(records -> {
            byId.forEach((id, time) -> Sql.of(records)
                    .update(
                            "UPDATE tokens SET last_used_at = ? WHERE id = ? AND COALESCE(last_used_at, 0) < ?",
                            time.toEpochMilli(),
                            id,
                            time.toEpochMilli()));
            return true;
        });
    }

    List<Token> list(String afterId, int most) {
        return database.browse(sql -> new Select(ALL).and("id > ?", afterId).first(most, "id", sql, TokenStore::read));
    }

    private static Token read(Row row) {
        String owners = row.orNull("owners", row::text);
        String person = row.orNull("person", row::text);
        return new Token(
                row.text("id"),
                row.text("name"),
                List.of(row.text("scopes").split(" ", -1)),
                owners == null ? Set.of() : Set.of(owners.split(" ", -1)),
                row.time("created_at"),
                row.text("created_by"),
                row.orNull("expires_at", row::time),
                row.orNull("last_used_at", row::time),
                person == null ? null : new Token.Session(person, new SessionRules(row.text("granted_under"))));
    }
}
