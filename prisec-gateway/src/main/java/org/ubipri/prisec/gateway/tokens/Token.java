package org.ubipri.prisec.gateway.tokens;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.ubipri.prisec.gateway.web.security.Caller;

/** A stored token, without its secret. */
record Token(String id, String name, List<String> scopes, Set<String> owners, Instant createdAt, String createdBy) {
    /** Names can be shared and used again, so only the id tells the audit trail who it was. */
    Caller toCaller() {
        return new Caller(id, "token " + id + " " + name, Set.copyOf(scopes), owners, false);
    }
}
