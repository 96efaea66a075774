package org.ubipri.prisec.gateway.tokens;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.ubipri.prisec.gateway.storage.rollback.ChangeLog;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.text.Text;

/** Creates, narrows and revokes tokens, each within a site's transaction and with a line in the audit trail. */
public final class TokenService {
    private static final String DEVICE_SCOPE = "device:";

    private TokenService() {}

    static Token create(Site site, String secret, String creator, String name, Set<String> scopes, Set<String> owners) {
        String id = KeyMaterial.random(64).exposeHex();
        Instant now = Instant.ofEpochMilli(System.currentTimeMillis());
        Token token = new Token(id, name, List.copyOf(scopes), owners, now, creator);
        TokenStore.insert(site, token, secret);
        String rights =
                String.join(" ", scopes) + (owners.isEmpty() ? "" : ", with the owners " + String.join(" ", owners));
        site.audit("TOKEN_CREATED", null, null, id + " " + Text.quote(name) + " for " + rights);
        return token;
    }

    /** Returns whether there was such a token. */
    public static boolean revoke(Site site, String id) {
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

    public static List<Token> actingAs(Site site, String device) {
        return TokenStore.withScope(site, DEVICE_SCOPE + device);
    }

    /** Takes the device out of every token's scopes, and revokes the tokens that have no other. */
    public static void withdrawDevice(Site site, String device) {
        for (Token token : actingAs(site, device)) {
            List<String> left = new ArrayList<>(token.scopes());
            left.remove(DEVICE_SCOPE + device);
            if (left.isEmpty()) {
                revoke(site, token.id());
            } else {
                TokenStore.setScopes(site, token.id(), left);
                site.audit("TOKEN_NARROWED", device, null, token.id() + " has lost " + DEVICE_SCOPE + device);
            }
        }
    }
}
