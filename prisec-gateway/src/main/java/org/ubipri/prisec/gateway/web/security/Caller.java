package org.ubipri.prisec.gateway.web.security;

import java.time.Instant;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.web.authentication.preauth.PreAuthenticatedAuthenticationToken;
import org.ubipri.prisec.keys.spi.Site;

/**
 * The holder of a valid token, which is the principal of Spring Security's {@link Authentication}.
 *
 * @param tokenId what limits and enrolments are counted under. A person has one id, whichever token they hold
 * @param actor its name in the audit trail
 * @param owners those that it may name for a device that it enrols, or {@link #ANY_OWNER}
 * @param guessable whether a person chose the token; one that the gateway made is too random to guess
 * @param sessionId the stored token's id, if a person has signed on to the console
 * @param scopesNow its token's scopes as a transaction sees them. Empty if the token has ended since it was checked
 */
public record Caller(
        String tokenId,
        String actor,
        Set<String> scopes,
        Set<String> owners,
        boolean guessable,
        @Nullable Instant expiresAt,
        @Nullable String sessionId,
        Function<Site, Optional<Set<String>>> scopesNow) {
    public static final Set<String> ANY_OWNER = Set.of("*");

    /** One that never expires. */
    public Caller(String tokenId, String actor, Set<String> scopes, Set<String> owners, boolean guessable) {
        this(tokenId, actor, scopes, owners, guessable, null, null);
    }

    /** One that is not known to be revocable. */
    public Caller(
            String tokenId,
            String actor,
            Set<String> scopes,
            Set<String> owners,
            boolean guessable,
            @Nullable Instant expiresAt,
            @Nullable String sessionId) {
        this(tokenId, actor, scopes, owners, guessable, expiresAt, sessionId, site -> Optional.of(scopes));
    }

    public Caller recheckedBy(Function<Site, Optional<Set<String>>> check) {
        return new Caller(tokenId, actor, scopes, owners, guessable, expiresAt, sessionId, check);
    }

    /** The caller of the request that this thread serves. Empty on a route that needs no token. */
    public static Optional<Caller> current() {
        return Optional.ofNullable(SecurityContextHolder.getContext().getAuthentication())
                .map(authentication -> (Caller) authentication.getPrincipal());
    }

    /** What an authentication provider returns. It has the scopes as authorities, and not the token. */
    public Authentication toAuthentication() {
        return new PreAuthenticatedAuthenticationToken(
                this, null, AuthorityUtils.createAuthorityList(authoritiesOf(scopes)));
    }

    /** No token or code outlives the token that made it. A person can sign on again, so a session sets no limit. */
    public @Nullable Instant grantsEndAt() {
        return sessionId == null ? expiresAt : null;
    }

    public boolean mayEnrolFor(String owner) {
        return isAdmin() || owners.equals(ANY_OWNER) || owners.contains(owner);
    }

    public boolean isAdmin() {
        return scopes.contains(Scope.ADMIN.toString());
    }

    /** Spring Security names the scopes of a JWT in the same way. */
    static String[] authoritiesOf(Collection<String> scopes) {
        return scopes.stream().map(scope -> "SCOPE_" + scope).toArray(String[]::new);
    }
}
