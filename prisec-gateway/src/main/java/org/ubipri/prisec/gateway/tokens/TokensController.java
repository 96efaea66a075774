package org.ubipri.prisec.gateway.tokens;

import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.AnyToken;
import org.ubipri.prisec.gateway.web.security.Caller;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.Ids;

/** Creates, lists and revokes tokens, and describes the one that the caller has. */
@RestController
@RequestMapping("/api/v1")
final class TokensController {
    private static final int LONGEST_NAME = 64;
    private static final int MOST_SCOPES = 1000;
    private static final int MOST_OWNERS = 1000;
    private static final long LONGEST_TTL_SECONDS = Integer.MAX_VALUE;

    private final TokenStore store;
    private final TokenUses uses;
    private final KeyService service;

    TokensController(TokenStore store, TokenUses uses, KeyService service) {
        this.store = store;
        this.uses = uses;
        this.service = service;
    }

    @PostMapping("/tokens")
    ResponseEntity<byte[]> create(Call call) {
        Fields body = call.fields().only("name", "scopes", "owners", "ttlSeconds");
        String name = body.parsed("name", TokensController::checkName);
        Set<String> scopes = new LinkedHashSet<>(body.list("scopes", TokensController::parseScope));
        if (scopes.isEmpty() || scopes.size() > MOST_SCOPES) {
            throw new InvalidInputException("scopes", "name 1 to " + MOST_SCOPES + " scopes, such as read");
        }
        Set<String> owners = ownersIn(body);
        if (body.has("owners") && !scopes.contains(Scope.ENROL.toString())) {
            throw new InvalidInputException(
                    "owners", "they count only for the scope enrol; add that, or leave them out");
        }
        TokenService.Request asked = new TokenService.Request(
                name, scopes, owners, body.optionalNumber("ttlSeconds", 1, LONGEST_TTL_SECONDS));
        String secret = Token.newSecret();
        Token token = call.administer(site -> TokenService.create(site, secret, call.caller(), asked));
        Resource document = describe(token, null, token.createdAt().toEpochMilli());
        return Responses.saved(Saved.CREATED, document.with("token", secret));
    }

    @GetMapping("/tokens")
    ResponseEntity<byte[]> list(Call call) {
        Page page = call.page();
        Function<Token, @Nullable Instant> lastUse = uses.snapshot();
        long now = service.now();
        List<Token> tokens = store.list(page.after(), page.toFetch());
        return Responses.ok(page.of(tokens, Token::id, token -> describe(token, lastUse.apply(token), now)));
    }

    @GetMapping("/tokens/{id}")
    ResponseEntity<byte[]> get(@PathVariable String id, Call call) {
        Function<Token, @Nullable Instant> lastUse = uses.snapshot();
        return Responses.ok(call.administer(site -> {
            Token token = TokenStore.find(site, id).orElseThrow(() -> SiteException.notFound("token", id));
            return describe(token, lastUse.apply(token), site.now());
        }));
    }

    @DeleteMapping("/tokens/{id}")
    ResponseEntity<byte[]> revoke(@PathVariable String id, Call call) {
        if (!id.matches("[0-9a-f]{16}")) {
            // Whoever sends a name, or the secret itself, must not be told that it is gone.
            throw new InvalidInputException(
                    "id", "expected the 16 hex digits that GET /api/v1/tokens gives as the token's id");
        }
        call.administer(site -> TokenService.revoke(site, id));
        return Responses.noContent();
    }

    /** Lets a program learn what its token may do, without trying each route. */
    @AnyToken
    @GetMapping("/me")
    ResponseEntity<byte[]> me(Call call) {
        Caller caller = call.caller();
        List<String> scopes = caller.scopes().stream().sorted().toList();
        Resource document = new Resource().with("actor", caller.actor()).with("scopes", scopes);
        Instant expiresAt = caller.expiresAt();
        if (expiresAt != null) {
            addExpiry(document, expiresAt, service.now());
        }
        if (caller.sessionId() != null) {
            document.put("session", true);
        }
        return Responses.ok(withOwners(document, caller.owners()));
    }

    private static Resource describe(Token token, @Nullable Instant lastUsedAt, long now) {
        Resource document = new Resource()
                .with("id", token.id())
                .with("name", token.name())
                .with("scopes", token.scopes())
                .with("createdAt", token.createdAt())
                .with("createdBy", token.createdBy())
                .with("lastUsedAt", lastUsedAt);
        Instant expiresAt = token.expiresAt();
        if (expiresAt != null) {
            addExpiry(document, expiresAt, now);
        }
        if (token.session() != null) {
            document.put("session", true);
        }
        return withOwners(document, token.owners());
    }

    /** What is left is rounded up, so it is 0 only once the token has expired. */
    private static void addExpiry(Resource document, Instant expiresAt, long now) {
        document.put("expiresAt", expiresAt);
        document.put("ttlSeconds", Math.max(0, (expiresAt.toEpochMilli() - now + 999) / 1000));
    }

    private static Resource withOwners(Resource document, Set<String> owners) {
        Object written =
                owners.equals(Caller.ANY_OWNER) ? "*" : owners.stream().sorted().toList();
        return owners.isEmpty() ? document : document.with("owners", written);
    }

    private static Set<String> ownersIn(Fields body) {
        if (!body.has("owners")) {
            return Set.of();
        }
        Object given = body.value("owners", value -> value);
        if (given.equals("*")) {
            return Caller.ANY_OWNER;
        }
        if (!(given instanceof List<?> ids) || ids.size() > MOST_OWNERS || ids.contains("*")) {
            throw new InvalidInputException(
                    "owners", "expected a list of up to " + MOST_OWNERS + " users' ids, or \"*\" in place of the list");
        }
        return new TreeSet<>(body.list("owners", Ids::check));
    }

    private static String checkName(String name) {
        if (name.isEmpty()
                || name.length() > LONGEST_NAME
                || !Text.printable(name).equals(name)) {
            throw new InvalidInputException("expected 1 to " + LONGEST_NAME + " characters on one line");
        }
        return name;
    }

    private static String parseScope(String text) {
        String[] parts = text.split(":", 2);
        Scope scope = Names.find("scope", parts[0], List.of(Scope.values()), Map.of("enroll", Scope.ENROL));
        if ((scope == Scope.DEVICE) != (parts.length == 2)) {
            throw new InvalidInputException("only the scope device names an id, and it must, as in device:lock-1");
        }
        return scope == Scope.DEVICE ? scope + ":" + Ids.check(parts[1]) : scope.toString();
    }
}
