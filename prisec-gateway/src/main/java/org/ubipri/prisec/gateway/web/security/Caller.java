package org.ubipri.prisec.gateway.web.security;

import java.util.Optional;
import java.util.Set;

/**
 * The holder of a valid token.
 *
 * @param actor its name in the audit trail
 * @param owners those that it may name for a device that it enrols, or {@link #ANY_OWNER}
 */
public record Caller(String tokenId, String actor, Set<String> scopes, Set<String> owners) {
    public static final Set<String> ANY_OWNER = Set.of("*");

    /** As a token's {@code owners} are written in JSON. */
    public static Object describeOwners(Set<String> owners) {
        return owners.equals(ANY_OWNER) ? "*" : owners.stream().sorted().toList();
    }

    public boolean mayEnrolFor(String owner) {
        return isAdmin() || owners.equals(ANY_OWNER) || owners.contains(owner);
    }

    public boolean isAdmin() {
        return scopes.contains(Scope.ADMIN.toString());
    }

    /** Knows the tokens. */
    public interface Directory {
        Optional<Caller> holderOf(String token);

        /** Whether a person chose it. One that the gateway made is too random to guess. */
        boolean isGuessable(String token);
    }
}
