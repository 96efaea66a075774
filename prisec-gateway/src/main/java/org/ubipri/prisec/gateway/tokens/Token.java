package org.ubipri.prisec.gateway.tokens;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.web.security.Caller;
import org.ubipri.prisec.spi.crypto.KeyMaterial;

/**
 * A stored token, without its secret.
 *
 * @param expiresAt by the key service's clock, which never goes back
 * @param lastUsedAt as stored; {@link TokenUses} may know of a later use
 * @param session null unless a person got it by signing on to the console
 */
public record Token(
        String id,
        String name,
        List<String> scopes,
        Set<String> owners,
        Instant createdAt,
        String createdBy,
        @Nullable Instant expiresAt,
        @Nullable Instant lastUsedAt,
        @Nullable Session session) {
    private static final Pattern GENERATED = Pattern.compile("prisec_[0-9a-f]{64}");

    /** The person's id is the same in all their sessions. */
    record Session(String person, SessionRules grantedUnder) {}

    static String newId() {
        return KeyMaterial.random(64).exposeHex();
    }

    /** The prefix lets a scanner for leaked secrets recognise it. */
    static String newSecret() {
        return "prisec_" + KeyMaterial.random(256).exposeHex();
    }

    static boolean looksGenerated(String secret) {
        return GENERATED.matcher(secret).matches();
    }

    boolean hasExpiredBy(long millis) {
        return expiresAt != null && millis >= expiresAt.toEpochMilli();
    }

    /** Names can be shared and used again, so only the id tells the audit trail who it was. */
    Caller toCaller() {
        return session == null
                ? new Caller(id, "token " + id + " " + name, Set.copyOf(scopes), owners, false, expiresAt, null)
                : new Caller(session.person(), createdBy, Set.copyOf(scopes), owners, false, expiresAt, id);
    }
}
