package org.ubipri.prisec.gateway.tokens;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.ubipri.prisec.gateway.storage.rollback.ChangeLog;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.spi.text.Text;

/** Revokes tokens and narrows their scopes, for REST and for a recovery that repeats it. */
public final class TokenRevocation {
    private static final String DEVICE_SCOPE = "device:";

    /** A token that may act as some device, and the scopes that it has besides. */
    public record Scoped(String id, String name, List<String> otherScopes) {}

    private TokenRevocation() {}

    /** Takes the device out of every token's scopes, and revokes the tokens that have no other. */
    public static void withdrawDevice(Site site, String device) {
        tokensActingAs(site, device).forEach(token -> withdraw(site, token, device));
    }

    /** Returns whether there was such a token. */
    public static boolean revokeToken(Site site, String id) {
        Sql sql = Sql.of(site.records());
        Optional<String> name = sql.one("SELECT name FROM tokens WHERE id = ?", row -> row.text("name"), id);
        if (name.isPresent()) {
            sql.update("DELETE FROM tokens WHERE id = ?", id);
            site.audit(ChangeLog.TOKEN_REVOKED, null, null, id + " " + Text.quote(name.get()));
        }
        return name.isPresent();
    }

    public static List<Scoped> tokensActingAs(Site site, String device) {
        String scope = DEVICE_SCOPE + device;
        return Sql.of(site.records())
                .list(
                        "SELECT id, name, scopes FROM tokens WHERE POSITION(? IN CONCAT(' ', scopes, ' ')) > 0 ORDER BY id",
                        row -> new Scoped(
                                row.text("id"),
                                row.text("name"),
                                Stream.of(row.text("scopes").split(" ", -1))
                                        .filter(held -> !held.equals(scope))
                                        .toList()),
                        " " + scope + " ");
    }

    private static void withdraw(Site site, Scoped token, String device) {
        if (token.otherScopes().isEmpty()) {
            revokeToken(site, token.id());
        } else {
            Sql.of(site.records())
                    .update(
                            "UPDATE tokens SET scopes = ? WHERE id = ?",
                            String.join(" ", token.otherScopes()),
                            token.id());
            site.audit("TOKEN_NARROWED", device, null, token.id() + " has lost " + DEVICE_SCOPE + device);
        }
    }
}
