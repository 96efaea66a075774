package org.ubipri.prisec.gateway.signon;

import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.files.InputFiles;
import org.ubipri.prisec.gateway.files.PemFiles;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.mqtt.spi.tls.Tls;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;

/** The settings under {@code prisec.oidc}. Reading them does not contact the provider. */
public final class OidcSettings {
    static final String DISCOVERY_PATH = "/.well-known/openid-configuration";

    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[::1]");
    private static final List<String> USUAL_NAME_CLAIMS = List.of("preferred_username", "email", "name");
    private static final int USUAL_SESSION_MINUTES = 60;
    private static final int MOST_SESSION_MINUTES = 24 * 60;

    final String issuer;
    final String clientId;
    final Optional<String> clientSecret;
    final String audience;
    final Tls tls;
    final Set<String> requestScopes;
    final List<String> nameClaims;
    final String groupsClaim;
    final Map<Scope, Set<String>> groups;
    final Duration sessionLength;

    /** The gateway's settings, by their names after {@code prisec.}. */
    public interface Source {
        /** What {@code parser} refuses is reported at the setting's origin. */
        <T> Optional<T> read(String name, Function<String, T> parser);

        /** Refuses what YAML has made a number of, and never shows the value in an error. */
        Optional<String> verbatim(String name);

        String originOf(String name);

        /** Whether the setting is there. Asking does not make it a known one. */
        boolean has(String name);
    }

    /** Empty if sign-on is off. */
    public static Optional<OidcSettings> read(Source source) {
        Optional<String> issuer = source.read("oidc.issuer", OidcSettings::parseIssuer);
        OidcSettings settings = new OidcSettings(issuer.orElse(""), new Reader(source, issuer.isPresent()));
        return issuer.map(given -> settings);
    }

    private OidcSettings(String issuer, Reader reader) {
        this.issuer = issuer;
        clientId = reader.text("client-id").orElse("");
        clientSecret = reader.secret();
        audience = reader.text("audience").orElse(clientId);
        tls = reader.parsed("ca", file -> PemFiles.client(Path.of(file), null, null))
                .orElse(Tls.PLATFORM);
        requestScopes = reader.requestScopes();
        nameClaims = reader.text("name-claim").map(List::of).orElse(USUAL_NAME_CLAIMS);
        groupsClaim = reader.text("groups-claim").orElse("groups");
        groups = reader.groups();
        sessionLength = Duration.ofMinutes(reader.parsed(
                        "session-minutes", text -> Fields.of(Map.of("", text)).number("", 1, MOST_SESSION_MINUTES))
                .orElse((long) USUAL_SESSION_MINUTES));
    }

    /** For after unknown settings have been refused, since a misspelt one would be reported here as missing. */
    public void requireComplete(Source source) {
        if (clientId.isEmpty()) {
            throw new InvalidInputException(
                    source.originOf("oidc.issuer"),
                    "add prisec.oidc.client-id, the id that the provider has for this gateway");
        }
        if (groups.isEmpty()) {
            throw new InvalidInputException(
                    source.originOf("oidc.issuer"),
                    "no group has a scope, so nobody could sign on; add one, as in prisec.oidc.groups.admin=operators");
        }
    }

    /** Whether nobody on the network can read or change what is exchanged with this address. */
    static boolean isProtected(URI address) {
        String host = address.getHost();
        return host != null
                && ("https".equals(address.getScheme())
                        || ("http".equals(address.getScheme())
                                && LOOPBACK.matcher(host).matches()));
    }

    private static String parseIssuer(String text) {
        String issuer = text.replaceFirst(Pattern.quote(DISCOVERY_PATH) + "$", "");
        try {
            URI address = new URI(issuer);
            if (isProtected(address)
                    && address.getUserInfo() == null
                    && address.getQuery() == null
                    && address.getFragment() == null) {
                return issuer;
            }
        } catch (URISyntaxException e) {
            // It gets the same advice as any other wrong address.
        }
        throw new InvalidInputException("expected the provider's issuer, such as https://login.example.org/realms/home,"
                + " with no query or login; http:// is only for a provider on loopback");
    }

    /** Reads every setting even when sign-on is off, so that one which would do nothing is refused. */
    private record Reader(Source source, boolean hasIssuer) {
        Optional<String> text(String name) {
            return needingIssuer(name, source.verbatim("oidc." + name).map(Text::trim));
        }

        <T> Optional<T> parsed(String name, Function<String, T> parser) {
            return needingIssuer(name, source.read("oidc." + name, parser));
        }

        Optional<String> secret() {
            Optional<String> given = text("client-secret");
            Optional<String> fromFile =
                    parsed("client-secret-file", file -> InputFiles.readSecret(Path.of(file), "client secret"));
            if (given.isPresent() && fromFile.isPresent()) {
                throw new InvalidInputException(
                        source.originOf("oidc.client-secret"),
                        "it is also given by " + source.originOf("oidc.client-secret-file") + "; keep one");
            }
            return given.or(() -> fromFile);
        }

        Set<String> requestScopes() {
            List<String> given = list("request-scopes", "[,\\s]");
            Set<String> scopes = new LinkedHashSet<>(List.of("openid"));
            scopes.addAll(given.isEmpty() ? List.of("profile", "email") : given);
            if (!scopes.stream().allMatch(scope -> scope.matches("[!#-\\[\\]-~]+"))) {
                throw new InvalidInputException(
                        source.originOf("oidc.request-scopes"), "expected words such as profile, email, groups");
            }
            return Collections.unmodifiableSet(scopes);
        }

        Map<Scope, Set<String>> groups() {
            Map<Scope, Set<String>> byScope = new EnumMap<>(Scope.class);
            for (Scope scope : Scope.values()) {
                List<String> names = scope == Scope.DEVICE ? List.of() : list("groups." + scope, ",");
                if (!names.isEmpty()) {
                    byScope.put(scope, new TreeSet<>(names));
                }
            }
            return byScope;
        }

        /** One value with separators, or a YAML list, whose items are taken whole: a group's name may have commas. */
        private List<String> list(String name, String separator) {
            List<String> items = new ArrayList<>();
            text(name)
                    .ifPresent(joined -> Stream.of(joined.split(separator, -1))
                            .map(Text::trim)
                            .forEach(items::add));
            if (items.isEmpty()) {
                for (int i = 0; source.has("oidc." + name + "[" + i + "]"); i++) {
                    text(name + "[" + i + "]").ifPresent(items::add);
                }
            }
            items.removeIf(String::isEmpty);
            return items;
        }

        private <T> Optional<T> needingIssuer(String name, Optional<T> value) {
            if (value.isPresent() && !hasIssuer) {
                throw new InvalidInputException(
                        source.originOf("oidc." + name), "it is for sign-on; add prisec.oidc.issuer");
            }
            return value;
        }
    }
}
