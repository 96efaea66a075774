package org.ubipri.prisec.gateway.tokens;

import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.security.authentication.AuthenticationProvider;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.core.Authentication;
import org.springframework.security.oauth2.server.resource.authentication.BearerTokenAuthenticationToken;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.gateway.web.security.Caller;
import org.ubipri.prisec.gateway.web.security.CallerRefusedException;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.link.Passwords;

/** Authenticates the gateway's own bearer tokens: the first token and the stored ones. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
final class TokenAuthenticationProvider implements AuthenticationProvider {
    private final TokenStore store;
    private final TokenUses uses;
    private final KeyService service;
    private final Optional<SessionRules> sessionRules;
    private final byte[] firstHash;
    private final Caller firstCaller;

    TokenAuthenticationProvider(
            TokenStore store,
            TokenUses uses,
            KeyService service,
            Optional<SessionRules> sessionRules,
            FirstToken first) {
        this.store = store;
        this.uses = uses;
        this.service = service;
        this.sessionRules = sessionRules;
        this.firstHash = Passwords.hash(first.secret());
        boolean guessable = !Token.looksGenerated(first.secret());
        this.firstCaller = new Caller("first", "first token", Set.of(Scope.ADMIN.toString()), Set.of(), guessable);
    }

    @Override
    public boolean supports(Class<?> type) {
        return BearerTokenAuthenticationToken.class.isAssignableFrom(type);
    }

    @Override
    public Authentication authenticate(Authentication attempt) {
        String secret = ((BearerTokenAuthenticationToken) attempt).getToken();
        if (Passwords.matches(secret, firstHash)) {
            return firstCaller.toAuthentication();
        }
        // Every stored token was generated, so the store is not asked about anything else.
        Token token = Optional.of(secret)
                .filter(Token::looksGenerated)
                .flatMap(store::findBySecret)
                .orElseThrow(() -> new BadCredentialsException("no such token"));
        requireCurrent(token);
        uses.note(token);
        return token.toCaller()
                .recheckedBy(site -> TokenStore.find(site, token.id())
                        .filter(stored -> !stored.hasExpiredBy(site.now()))
                        .map(stored -> Set.copyOf(stored.scopes())))
                .toAuthentication();
    }

    private void requireCurrent(Token token) {
        String actor = token.toCaller().actor();
        Token.Session session = token.session();
        Instant expiresAt = token.expiresAt();
        if (token.hasExpiredBy(service.now())) {
            throw CallerRefusedException.ended(
                    actor,
                    session == null
                            ? "the token expired at " + expiresAt + "; ask an administrator for a new one"
                            : "the session expired at " + expiresAt + "; sign in again");
        }
        if (session != null && !sessionRules.equals(Optional.of(session.grantedUnder()))) {
            throw CallerRefusedException.ended(actor, "the gateway's sign-on settings have changed; sign in again");
        }
    }
}
