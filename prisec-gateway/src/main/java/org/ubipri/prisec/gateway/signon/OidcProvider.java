package org.ubipri.prisec.gateway.signon;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.http.MediaType;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.security.oauth2.client.registration.ClientRegistration;
import org.springframework.security.oauth2.client.registration.ClientRegistrations;
import org.springframework.security.oauth2.core.ClientAuthenticationMethod;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestClientResponseException;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.util.SteadyClock;

/** The connection to the provider, and what its discovery document says. Nothing is fetched until it is needed. */
final class OidcProvider {
    /** How long an answer is waited for, and how long it or its failure is then reused. */
    static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final Logger LOG = LoggerFactory.getLogger(OidcProvider.class);
    private static final ParameterizedTypeReference<Map<String, Object>> JSON = new ParameterizedTypeReference<>() {};

    private final OidcSettings settings;
    private final RestClient http;
    private final LongSupplier clock = new SteadyClock();
    private @Nullable Supplier<ClientRegistration> discovered;
    private long discoveredAt;
    private volatile String lastFailure = "";

    OidcProvider(OidcSettings settings) {
        this.settings = settings;
        JdkClientHttpRequestFactory requests = new JdkClientHttpRequestFactory(HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .sslContext(settings.tls.context())
                .build());
        requests.setReadTimeout(PATIENCE);
        http = RestClient.builder().requestFactory(requests).build();
    }

    RestClient http() {
        return http;
    }

    /** Anyone can cause this call, so a failure is reused too. */
    synchronized ClientRegistration registration() {
        if (discovered == null || clock.getAsLong() - discoveredAt > PATIENCE.toMillis()) {
            try {
                ClientRegistration registration = discover();
                discovered = () -> registration;
            } catch (RuntimeException e) {
                discovered = () -> {
                    throw unavailable(e);
                };
            }
            discoveredAt = clock.getAsLong();
        }
        return discovered.get();
    }

    Map<String, Object> fetch(String address, Optional<String> accessToken) {
        Map<String, Object> document = http.get()
                .uri(URI.create(address))
                .accept(MediaType.APPLICATION_JSON, MediaType.ALL)
                .headers(headers -> accessToken.ifPresent(headers::setBearerAuth))
                .retrieve()
                .body(JSON);
        return requireNonNull(document, "its answer is empty");
    }

    /** Logs each new reason once. */
    Problem unavailable(Throwable failure) {
        String detail = "the sign-on provider " + settings.issuer + " cannot be used (" + reasonOf(failure)
                + "); check it and the prisec.oidc settings, or use a token of the gateway's";
        if (!lastFailure.equals(detail)) {
            lastFailure = detail;
            LOG.warn("Sign-on failed: {}", detail);
        }
        return new Problem(Problem.Code.UNAVAILABLE, detail).retryShortly();
    }

    /** The body of an answer is left out, since callers without a token read this. */
    private static String reasonOf(Throwable failure) {
        Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
        if (root instanceof RestClientResponseException answer) {
            return "it answered HTTP " + answer.getStatusCode().value();
        }
        String message = Text.printable(
                requireNonNullElse(root.getMessage(), root.getClass().getSimpleName()));
        if (failure.getCause() instanceof SSLException) {
            return "TLS failed, and prisec.oidc.ca may have to name its authority: " + message;
        }
        return failure instanceof ResourceAccessException ? "it does not answer" : message;
    }

    /** Spring's own fetching has no short timeout, and cannot be given an authority to trust. */
    private ClientRegistration discover() {
        Map<String, Object> document =
                fetch(settings.issuer.replaceFirst("/$", "") + OidcSettings.DISCOVERY_PATH, Optional.empty());
        if (!settings.issuer.equals(document.get("issuer"))) {
            throw new IllegalStateException("it calls itself " + Text.printable(String.valueOf(document.get("issuer")))
                    + ", and prisec.oidc.issuer must be exactly that");
        }
        Stream.of("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
                .map(document::get)
                .filter(Objects::nonNull)
                .filter(address -> !OidcSettings.isProtected(URI.create(address.toString())))
                .findAny()
                .ifPresent(address -> {
                    throw new IllegalStateException("it names " + address + ", which is not an https:// address");
                });
        ClientRegistration.Builder registration = ClientRegistrations.fromOidcConfiguration(document)
                .clientId(settings.clientId)
                .scope(settings.requestScopes);
        settings.clientSecret.ifPresentOrElse(
                registration::clientSecret,
                () -> registration.clientAuthenticationMethod(ClientAuthenticationMethod.NONE));
        return registration.build();
    }
}
