package org.ubipri.prisec.gateway.tokens;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.text.Text;

/** Creates and finds tokens. A method that takes a {@link Site} runs in that site's transaction. */
@Component
final class TokenService {
    private final TokenStore store;

    TokenService(TokenStore store) {
        this.store = store;
    }

    /** A new token with its secret, which cannot be had again. */
    record Created(Token token, String secret) {
        @Override
        public String toString() {
            return token.toString();
        }
    }

    Created create(Site site, String creator, String name, Set<String> scopes, Set<String> owners) {
        String id = KeyMaterial.random(64).exposeHex();
        Instant now = Instant.ofEpochMilli(System.currentTimeMillis());
        Created created =
                new Created(new Token(id, name, List.copyOf(scopes), owners, now, creator), TokenSecrets.generate());
        TokenStore.insert(site, created.token(), created.secret());
        String rights =
                String.join(" ", scopes) + (owners.isEmpty() ? "" : ", with the owners " + String.join(" ", owners));
        site.audit("TOKEN_CREATED", null, null, id + " " + Text.quote(name) + " for " + rights);
        return created;
    }

    Token get(Site site, String id) {
        return TokenStore.find(site, id).orElseThrow(() -> SiteException.notFound("token", id));
    }

    List<Token> list(String afterId, int most) {
        return store.list(afterId, most);
    }
}
