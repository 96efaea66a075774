package org.ubipri.prisec.gateway.signon;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.tokens.SessionRules;
import org.ubipri.prisec.gateway.web.security.Caller;
import org.ubipri.prisec.gateway.web.security.CallerRefusedException;
import org.ubipri.prisec.keys.spi.link.Passwords;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Text;

/** Turns the claims that the provider vouches for into a name and scopes. */
final class People {
    private static final int ID_DIGITS = 16;
    private static final int LONGEST_NAME = 64;
    private static final int GROUPS_SHOWN = 10;

    private final OidcSettings settings;

    People(OidcSettings settings) {
        this.settings = settings;
    }

    /** Throws if none of the person's groups has a scope. */
    Caller callerOf(Map<String, Object> claims, @Nullable Instant expiresAt) {
        List<String> groups = groupsIn(claims);
        Set<String> scopes = settings.groups.entrySet().stream()
                .filter(mapping -> !Collections.disjoint(mapping.getValue(), groups))
                .map(mapping -> mapping.getKey().toString())
                .collect(toSet());
        if (scopes.isEmpty()) {
            throw CallerRefusedException.withoutScope(actorOf(claims), refusalOf(nameOf(claims), groups));
        }
        return new Caller("person " + idOf(claims), actorOf(claims), scopes, Set.of(), false, expiresAt, null);
    }

    /** People can often choose their names, so the name comes last, after what they cannot choose. */
    String actorOf(Map<String, Object> claims) {
        return "person " + idOf(claims) + " " + nameOf(claims);
    }

    static String nameIn(String actor) {
        return actor.split(" ", 3)[2];
    }

    private String nameOf(Map<String, Object> claims) {
        String name = givenName(claims).orElse(String.valueOf(claims.get("sub")));
        int kept = Math.min(LONGEST_NAME, name.codePointCount(0, name.length()));
        return Text.printable(name.substring(0, name.offsetByCodePoints(0, kept)));
    }

    boolean hasNameAndGroups(Map<String, Object> claims) {
        return givenName(claims).isPresent() && claim(claims, settings.groupsClaim) != null;
    }

    SessionRules rules() {
        return new SessionRules(digestOf(
                settings.issuer,
                settings.clientId,
                settings.groupsClaim,
                settings.groups,
                settings.sessionLength.toMinutes()));
    }

    private String idOf(Map<String, Object> claims) {
        return digestOf(settings.issuer, String.valueOf(claims.get("sub"))).substring(0, ID_DIGITS);
    }

    private Optional<String> givenName(Map<String, Object> claims) {
        return settings.nameClaims.stream()
                .map(path -> claim(claims, path) instanceof String name ? Text.trim(name) : "")
                .filter(name -> !name.isEmpty())
                .findFirst();
    }

    private List<String> groupsIn(Map<String, Object> claims) {
        Object value = claim(claims, settings.groupsClaim);
        Collection<?> items = value instanceof Collection<?> many ? many : Collections.singleton(value);
        return items.stream()
                .filter(String.class::isInstance)
                .map(String.class::cast)
                .toList();
    }

    private String refusalOf(String name, List<String> groups) {
        String found = groups.isEmpty()
                ? "names no group"
                : "has " + groups.stream().limit(GROUPS_SHOWN).map(Text::quote).collect(joining(", "));
        return "the account " + Text.quote(name) + " is in no group that may use this gateway (its claim "
                + settings.groupsClaim + " " + found + "); ask an administrator to add it to a group"
                + " that prisec.oidc.groups names";
    }

    /** A dot leads into a nested object, unless it is part of a name, as in {@code https://example.org/roles}. */
    private static @Nullable Object claim(Map<?, ?> claims, String path) {
        Object found = claims.get(path);
        for (int dot = path.indexOf('.'); found == null && dot >= 0; dot = path.indexOf('.', dot + 1)) {
            if (claims.get(path.substring(0, dot)) instanceof Map<?, ?> nested) {
                found = claim(nested, path.substring(dot + 1));
            }
        }
        return found;
    }

    private static String digestOf(Object... parts) {
        return HexFormat.of().formatHex(Passwords.hash(Json.write(List.of(parts))));
    }
}
