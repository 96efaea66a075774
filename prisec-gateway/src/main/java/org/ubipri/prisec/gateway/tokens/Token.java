package org.ubipri.prisec.gateway.tokens;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.ubipri.prisec.gateway.web.security.Caller;
import org.ubipri.prisec.spi.crypto.KeyMaterial;

/** A stored token, without its secret. */
public record Token(
        String id, String name, List<String> scopes, Set<String> owners, Instant createdAt, String createdBy) {
    private static final Pattern GENERATED = Pattern.compile("prisec_[0-9a-f]{64}");

    /** The prefix lets a scanner for leaked secrets recognise it. */
    static String newSecret() {
        return "prisec_" + KeyMaterial.random(256).exposeHex();
    }

    static boolean looksGenerated(String secret) {
        return GENERATED.matcher(secret).matches();
    }

    /** Names can be shared and used again, so only the id tells the audit trail who it was. */
    Caller toCaller() {
        return new Caller(id, "token " + id + " " + name, Set.copyOf(scopes), owners, false);
    }
}
