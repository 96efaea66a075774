package org.ubipri.prisec.gateway.tokens;

import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.gateway.storage.rollback.ChangeLog;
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
        Optional<Token> token = TokenStore.find(site, id);
        if (token.isPresent()) {
            TokenStore.delete(site, id);
            site.audit(
                    ChangeLog.TOKEN_REVOKED,
                    null,
                    null,
                    id + " " + Text.quote(token.get().name()));
        }
        return token.isPresent();
    }

    public static List<Scoped> tokensActingAs(Site site, String device) {
        String scope = DEVICE_SCOPE + device;
        return TokenStore.withScope(site, scope).stream()
                .map(token -> new Scoped(
                        token.id(),
                        token.name(),
                        token.scopes().stream()
                                .filter(held -> !held.equals(scope))
                                .toList()))
                .toList();
    }

    private static void withdraw(Site site, Scoped token, String device) {
        if (token.otherScopes().isEmpty()) {
            revokeToken(site, token.id());
        } else {
            TokenStore.setScopes(site, token.id(), token.otherScopes());
            site.audit("TOKEN_NARROWED", device, null, token.id() + " has lost " + DEVICE_SCOPE + device);
        }
    }
}
