package org.ubipri.prisec.gateway.signon;

import static java.util.Objects.requireNonNull;

import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.oauth2.core.OAuth2AuthenticationException;
import org.springframework.security.oauth2.core.OAuth2ErrorCodes;
import org.springframework.security.web.authentication.WebAuthenticationDetails;
import org.ubipri.prisec.gateway.tokens.SessionRules;
import org.ubipri.prisec.gateway.tokens.TokenService;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.security.Caller;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.spi.text.Text;

/** Gives a person who has signed on a token of the gateway's, which every replica knows and signing out revokes. */
final class ConsoleSessions {
    private final OidcSettings settings;
    private final SessionRules rules;
    private final AuthenticationManager logins;
    private final KeyService service;

    ConsoleSessions(OidcSettings settings, SessionRules rules, AuthenticationManager logins, KeyService service) {
        this.settings = settings;
        this.rules = rules;
        this.logins = logins;
        this.service = service;
    }

    /** Returns the session's secret. A failure is counted, audited and throttled as a wrong token is. */
    String start(CodeFlow.Callback callback, String address) {
        callback.setDetails(new WebAuthenticationDetails(address, null));
        try {
            Caller person =
                    (Caller) requireNonNull(logins.authenticate(callback).getPrincipal());
            String name = People.nameIn(person.actor());
            return service.administer(
                    person.actor(),
                    site -> TokenService.startSession(site, person, name, settings.sessionLength, rules));
        } catch (OAuth2AuthenticationException e) {
            String code = e.getError().getErrorCode();
            throw Problem.unauthorized("the sign-on failed with " + Text.quote(code) + "; " + adviceFor(code));
        }
    }

    private static String adviceFor(String code) {
        return switch (code) {
            case OAuth2ErrorCodes.INVALID_CLIENT, OAuth2ErrorCodes.UNAUTHORIZED_CLIENT ->
                "an administrator must check prisec.oidc.client-id and the client secret";
            case "invalid_id_token" ->
                "an administrator must check both clocks, and that the provider signs ID tokens with an RSA or EC key";
            default -> "sign in again";
        };
    }
}
