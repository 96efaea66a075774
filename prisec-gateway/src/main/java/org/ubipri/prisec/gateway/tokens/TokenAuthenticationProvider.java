package org.ubipri.prisec.gateway.tokens;

import java.util.Optional;
import java.util.Set;
import org.springframework.security.authentication.AuthenticationProvider;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.core.Authentication;
import org.springframework.security.oauth2.server.resource.authentication.BearerTokenAuthenticationToken;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.gateway.web.security.Caller;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.link.Passwords;

/** Authenticates the gateway's own bearer tokens: the first token and the stored ones. */
@Component
final class TokenAuthenticationProvider implements AuthenticationProvider {
    private final TokenStore store;
    private final byte[] firstHash;
    private final Caller firstCaller;

    TokenAuthenticationProvider(TokenStore store, FirstToken first) {
        this.store = store;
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
        return Optional.of(secret)
                .filter(Token::looksGenerated)
                .flatMap(store::findBySecret)
                .orElseThrow(() -> new BadCredentialsException("no such token"))
                .toCaller()
                .toAuthentication();
    }
}
