package org.ubipri.prisec.gateway.tokens;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.records.Enrolments;
import org.ubipri.prisec.gateway.storage.rollback.ChangeLog;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.security.Caller;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.spi.text.Text;

/** Creates, narrows and revokes tokens, each within a site's transaction and with a line in the audit trail. */
public final class TokenService {
    private static final String DEVICE_SCOPE = "device:";

    private TokenService() {}

    /** What a caller asks for. Without {@code ttlSeconds}, the token lasts as long as its maker allows. */
    record Request(String name, Set<String> scopes, Set<String> owners, Optional<Long> ttlSeconds) {}

    static Token create(Site site, String secret, Caller maker, Request asked) {
        Instant now = Instant.ofEpochMilli(site.now());
        Instant expiresAt = expiryOf(asked, maker, now);
        Token token = new Token(
                Token.newId(),
                asked.name(),
                List.copyOf(asked.scopes()),
                asked.owners(),
                now,
                maker.actor(),
                expiresAt,
                null,
                null);
        TokenStore.insert(site, token, secret);
        site.audit("TOKEN_CREATED", null, null, summaryOf(token));
        return token;
    }

    private static @Nullable Instant expiryOf(Request asked, Caller maker, Instant now) {
        Instant latest = maker.grantsEndAt();
        Instant wanted = asked.ttlSeconds().map(now::plusSeconds).orElse(latest);
        if (latest != null && wanted != null && wanted.isAfter(latest)) {
            throw new Problem(
                            Problem.Code.FORBIDDEN,
                            "your token expires at " + latest + ", and cannot make one that lasts longer;"
                                    + " lower ttlSeconds, or leave it out to have both expire together")
                    .at("ttlSeconds");
        }
        return wanted;
    }

    /** Returns the secret of a token that acts as {@code person}. */
    public static String startSession(Site site, Caller person, String name, Duration length, SessionRules rules) {
        Instant now = Instant.ofEpochMilli(site.now());
        Token token = new Token(
                Token.newId(),
                name,
                person.scopes().stream().sorted().toList(),
                person.owners(),
                now,
                person.actor(),
                now.plus(length),
                null,
                new Token.Session(person.tokenId(), rules));
        String secret = Token.newSecret();
        TokenStore.insert(site, token, secret);
        site.audit("SIGNED_IN", null, null, summaryOf(token));
        return secret;
    }

    private static String summaryOf(Token token) {
        return token.id() + " " + Text.quote(token.name()) + " for " + String.join(" ", token.scopes())
                + (token.owners().isEmpty() ? "" : ", with the owners " + String.join(" ", token.owners()))
                + (token.expiresAt() == null ? "" : ", until " + token.expiresAt());
    }

    /** Ends its open enrolment codes too, and for a session all of its person's. Returns whether there was such a token. */
    public static boolean revoke(Site site, String id) {
        Optional<Token> token = TokenStore.find(site, id);
        token.ifPresent(revoked -> {
            Enrolments.of(site).cancelIssuedBy(revoked.toCaller().tokenId());
            delete(site, revoked);
        });
        return token.isPresent();
    }

    /** The person's enrolment codes stay, since an installer may still need them. */
    public static boolean signOut(Site site, String sessionId) {
        Optional<Token> session = TokenStore.find(site, sessionId);
        session.ifPresent(ended -> delete(site, ended));
        return session.isPresent();
    }

    private static void delete(Site site, Token token) {
        TokenStore.delete(site, token.id());
        site.audit(ChangeLog.TOKEN_REVOKED, null, null, token.id() + " " + Text.quote(token.name()));
    }

    /** The tokens that have a device's scope, by device, from one pass over all tokens. */
    public static Map<String, List<Token>> byDevice(Site site) {
        Map<String, List<Token>> tokens = new HashMap<>();
        for (Token token : TokenStore.withScopeStarting(site, DEVICE_SCOPE)) {
            devicesOf(token)
                    .forEach(device -> tokens.computeIfAbsent(device, first -> new ArrayList<>())
                            .add(token));
        }
        return tokens;
    }

    /** Takes the devices out of every token's scopes, and revokes the tokens that have no other. */
    public static void withdrawDevices(Site site, Set<String> devices) {
        for (Token token : TokenStore.withScopeStarting(site, DEVICE_SCOPE)) {
            List<String> left = new ArrayList<>(token.scopes());
            for (String device : devicesOf(token).filter(devices::contains).toList()) {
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

    private static Stream<String> devicesOf(Token token) {
        return token.scopes().stream()
                .filter(scope -> scope.startsWith(DEVICE_SCOPE))
                .map(scope -> scope.substring(DEVICE_SCOPE.length()));
    }
}
