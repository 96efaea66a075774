package org.ubipri.prisec.gateway.signon;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.converter.FormHttpMessageConverter;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.security.authentication.AbstractAuthenticationToken;
import org.springframework.security.authentication.AuthenticationProvider;
import org.springframework.security.core.Authentication;
import org.springframework.security.oauth2.client.authentication.OAuth2LoginAuthenticationToken;
import org.springframework.security.oauth2.client.endpoint.RestClientAuthorizationCodeTokenResponseClient;
import org.springframework.security.oauth2.client.oidc.authentication.OidcAuthorizationCodeAuthenticationProvider;
import org.springframework.security.oauth2.client.oidc.authentication.OidcIdTokenValidator;
import org.springframework.security.oauth2.client.oidc.userinfo.OidcUserRequest;
import org.springframework.security.oauth2.client.registration.ClientRegistration;
import org.springframework.security.oauth2.client.web.OAuth2AuthorizationRequestCustomizers;
import org.springframework.security.oauth2.core.OAuth2AuthenticationException;
import org.springframework.security.oauth2.core.OAuth2AuthorizationException;
import org.springframework.security.oauth2.core.OAuth2Error;
import org.springframework.security.oauth2.core.OAuth2ErrorCodes;
import org.springframework.security.oauth2.core.endpoint.OAuth2AuthorizationExchange;
import org.springframework.security.oauth2.core.endpoint.OAuth2AuthorizationRequest;
import org.springframework.security.oauth2.core.endpoint.OAuth2AuthorizationResponse;
import org.springframework.security.oauth2.core.endpoint.PkceParameterNames;
import org.springframework.security.oauth2.core.http.converter.OAuth2AccessTokenResponseHttpMessageConverter;
import org.springframework.security.oauth2.core.http.converter.OAuth2ErrorHttpMessageConverter;
import org.springframework.security.oauth2.core.oidc.OidcUserInfo;
import org.springframework.security.oauth2.core.oidc.endpoint.OidcParameterNames;
import org.springframework.security.oauth2.core.oidc.user.DefaultOidcUser;
import org.springframework.security.oauth2.core.oidc.user.OidcUser;
import org.springframework.security.oauth2.jwt.BadJwtException;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtIssuerValidator;
import org.springframework.web.client.RestClientException;
import org.ubipri.prisec.keys.spi.link.Passwords;

/**
 * The authorization code flow, with PKCE, state and nonce. The browser's tab keeps those three between the two steps, so
 * any gateway can finish what another began. The provider's tokens never reach the browser.
 */
final class CodeFlow implements AuthenticationProvider {
    private final OidcProvider provider;
    private final People people;
    private final JwtDecoder accessTokens;
    private final OidcAuthorizationCodeAuthenticationProvider exchange;

    /** What the tab keeps. Only hashes of the nonce and the verifier are in the address that it visits. */
    record Attempt(String redirectUri, String state, String nonce, String codeVerifier) {}

    record Start(String url, Attempt attempt) {}

    /** What the provider sent the browser back with. */
    static final class Callback extends AbstractAuthenticationToken {
        private final transient Attempt attempt;
        private final String code;
        private final String state;

        Callback(Attempt attempt, String code, String state) {
            super(List.of());
            this.attempt = attempt;
            this.code = code;
            this.state = state;
        }

        @Override
        public Object getCredentials() {
            return code;
        }

        @Override
        public Object getPrincipal() {
            return "";
        }
    }

    CodeFlow(OidcSettings settings, OidcProvider provider, SigningKeys keys, People people) {
        this.provider = provider;
        this.people = people;
        this.accessTokens = keys.decoder(new JwtIssuerValidator(settings.issuer));
        RestClientAuthorizationCodeTokenResponseClient tokens = new RestClientAuthorizationCodeTokenResponseClient();
        tokens.setRestClient(provider.http()
                .mutate()
                .configureMessageConverters(converters -> converters
                        .addCustomConverter(new FormHttpMessageConverter())
                        .addCustomConverter(new OAuth2AccessTokenResponseHttpMessageConverter()))
                .defaultStatusHandler(
                        status -> status == HttpStatus.BAD_REQUEST || status == HttpStatus.UNAUTHORIZED,
                        (request, response) -> {
                            throw new OAuth2AuthorizationException(errorIn(response));
                        })
                .build());
        this.exchange = new OidcAuthorizationCodeAuthenticationProvider(tokens, this::userOf);
        exchange.setJwtDecoderFactory(registration -> keys.decoder(new OidcIdTokenValidator(registration)));
    }

    /** With {@code askAgain}, the provider asks who is there even if it remembers someone. */
    Start start(String redirectUri, boolean askAgain) {
        String state = Passwords.random();
        String nonce = Passwords.random();
        // Spring compares the ID token's nonce with this hash.
        String nonceHash = Base64.getUrlEncoder().withoutPadding().encodeToString(Passwords.hash(nonce));
        OAuth2AuthorizationRequest.Builder builder = requestOf(provider.registration(), redirectUri, state)
                .additionalParameters(Map.of(OidcParameterNames.NONCE, nonceHash))
                .additionalParameters(askAgain ? Map.of("prompt", "login") : Map.of());
        OAuth2AuthorizationRequestCustomizers.withPkce().accept(builder);
        OAuth2AuthorizationRequest request = builder.build();
        String verifier = requireNonNull(request.getAttribute(PkceParameterNames.CODE_VERIFIER));
        return new Start(request.getAuthorizationRequestUri(), new Attempt(redirectUri, state, nonce, verifier));
    }

    @Override
    public boolean supports(Class<?> type) {
        return type == Callback.class;
    }

    @Override
    public Authentication authenticate(Authentication given) {
        Callback callback = (Callback) given;
        Attempt attempt = callback.attempt;
        ClientRegistration registration = provider.registration();
        OAuth2AuthorizationRequest request = requestOf(registration, attempt.redirectUri(), attempt.state())
                .attributes(Map.of(
                        OidcParameterNames.NONCE,
                        attempt.nonce(),
                        PkceParameterNames.CODE_VERIFIER,
                        attempt.codeVerifier()))
                .build();
        OAuth2AuthorizationResponse response = OAuth2AuthorizationResponse.success(callback.code)
                .redirectUri(attempt.redirectUri())
                .state(callback.state)
                .build();
        try {
            Authentication login = requireNonNull(exchange.authenticate(new OAuth2LoginAuthenticationToken(
                    registration, new OAuth2AuthorizationExchange(request, response))));
            OidcUser user = (OidcUser) requireNonNull(login.getPrincipal());
            return people.callerOf(user.getClaims(), null).toAuthentication();
        } catch (RestClientException | HttpMessageNotReadableException e) {
            throw provider.unavailable(e);
        } catch (OAuth2AuthenticationException e) {
            // Spring wraps a failure to reach the token endpoint twice.
            Throwable http = e.getCause() == null ? null : e.getCause().getCause();
            throw http instanceof RestClientException ? provider.unavailable(http) : e;
        }
    }

    /** A 401 is about the client's secret, whatever its body says. */
    private static OAuth2Error errorIn(ClientHttpResponse refusal) throws IOException {
        return refusal.getStatusCode() == HttpStatus.UNAUTHORIZED
                ? new OAuth2Error(OAuth2ErrorCodes.INVALID_CLIENT)
                : new OAuth2ErrorHttpMessageConverter().read(OAuth2Error.class, refusal);
    }

    private static OAuth2AuthorizationRequest.Builder requestOf(
            ClientRegistration registration, String redirectUri, String state) {
        return OAuth2AuthorizationRequest.authorizationCode()
                .authorizationUri(
                        requireNonNull(registration.getProviderDetails().getAuthorizationUri()))
                .clientId(registration.getClientId())
                .scopes(registration.getScopes())
                .redirectUri(redirectUri)
                .state(state);
    }

    /**
     * The ID token's claims come first. What it lacks may be in the access token, as Keycloak's roles are, or at the
     * UserInfo endpoint, where the standard puts it.
     */
    private OidcUser userOf(OidcUserRequest request) {
        Map<String, Object> claims = new HashMap<>(request.getIdToken().getClaims());
        String accessToken = request.getAccessToken().getTokenValue();
        String userInfo = request.getClientRegistration()
                .getProviderDetails()
                .getUserInfoEndpoint()
                .getUri();
        if (!people.hasNameAndGroups(claims)) {
            addMissing(claims, claimsOf(accessToken));
        }
        if (!people.hasNameAndGroups(claims) && userInfo != null) {
            addMissing(claims, provider.fetch(userInfo, Optional.of(accessToken)));
        }
        return new DefaultOidcUser(List.of(), request.getIdToken(), new OidcUserInfo(claims));
    }

    private Map<String, Object> claimsOf(String accessToken) {
        try {
            return accessTokens.decode(accessToken).getClaims();
        } catch (BadJwtException e) {
            // An access token need not be a JWT.
            return Map.of();
        }
    }

    /** Claims about anyone else are ignored. */
    private static void addMissing(Map<String, Object> claims, Map<String, Object> more) {
        if (requireNonNull(claims.get("sub")).equals(more.get("sub"))) {
            more.forEach(claims::putIfAbsent);
        }
    }
}
