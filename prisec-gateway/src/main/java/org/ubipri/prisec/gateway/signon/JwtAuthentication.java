package org.ubipri.prisec.gateway.signon;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.AuthenticationProvider;
import org.springframework.security.core.Authentication;
import org.springframework.security.oauth2.core.DelegatingOAuth2TokenValidator;
import org.springframework.security.oauth2.core.OAuth2Error;
import org.springframework.security.oauth2.core.OAuth2ErrorCodes;
import org.springframework.security.oauth2.core.OAuth2TokenValidator;
import org.springframework.security.oauth2.core.OAuth2TokenValidatorResult;
import org.springframework.security.oauth2.jwt.BadJwtException;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtAudienceValidator;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtIssuerValidator;
import org.springframework.security.oauth2.jwt.JwtTypeValidator;
import org.springframework.security.oauth2.jwt.JwtValidationException;
import org.springframework.security.oauth2.server.resource.InvalidBearerTokenException;
import org.springframework.security.oauth2.server.resource.authentication.BearerTokenAuthenticationToken;
import org.springframework.util.StringUtils;
import org.ubipri.prisec.gateway.web.security.CallerRefusedException;

/** Authenticates a bearer token that is a JWT from the provider. */
final class JwtAuthentication implements AuthenticationProvider {
    private static final Pattern JWT = Pattern.compile("ey[\\w-]+\\.[\\w-]*\\.[\\w-]*");

    /** A provider whose clock is ahead gives out tokens that seem not to be valid yet. */
    private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

    private final JwtDecoder decoder;
    private final People people;

    JwtAuthentication(OidcSettings settings, SigningKeys keys, People people) {
        JwtTypeValidator type = new JwtTypeValidator("JWT", "at+jwt", "application/at+jwt");
        type.setAllowEmpty(true);
        this.people = people;
        this.decoder = keys.decoder(new DelegatingOAuth2TokenValidator<>(
                rule(passes(new JwtIssuerValidator(settings.issuer)), "its issuer (iss) is not prisec.oidc.issuer"),
                rule(
                        passes(new JwtAudienceValidator(settings.audience)),
                        "its audience (aud) lacks the value of prisec.oidc.audience; have the provider add it"),
                rule(passes(type), "its type (typ) is not that of an access token"),
                rule(jwt -> StringUtils.hasText(jwt.getSubject()), "it has no subject (sub)"),
                rule(jwt -> jwt.getExpiresAt() != null, "it has no expiry (exp)"),
                rule(JwtAuthentication::hasBegun, "it is not valid yet (nbf); check both clocks"),
                rule(jwt -> !jwt.hasClaim("cnf"), "it is bound to a key (cnf); ask for a plain bearer token")));
    }

    @Override
    public boolean supports(Class<?> type) {
        return BearerTokenAuthenticationToken.class.isAssignableFrom(type);
    }

    @Override
    public @Nullable Authentication authenticate(Authentication attempt) {
        String token = ((BearerTokenAuthenticationToken) attempt).getToken();
        if (!JWT.matcher(token).matches()) {
            return null;
        }
        Jwt jwt = decode(token);
        // Checked apart from the rules, so that the trail can say whose token has expired.
        Instant expiresAt = requireNonNull(jwt.getExpiresAt());
        if (!Instant.now().isBefore(expiresAt)) {
            throw CallerRefusedException.ended(
                    people.actorOf(jwt.getClaims()),
                    "the token expired at " + expiresAt + "; get a new one from the sign-on provider");
        }
        return people.callerOf(jwt.getClaims(), expiresAt).toAuthentication();
    }

    private Jwt decode(String token) {
        try {
            return decoder.decode(token);
        } catch (JwtValidationException e) {
            throw new InvalidBearerTokenException(
                    "the JWT is refused: " + e.getErrors().iterator().next().getDescription());
        } catch (BadJwtException e) {
            throw new InvalidBearerTokenException(
                    "the JWT is refused: it is malformed, or not signed with an RSA or EC key of the sign-on provider");
        }
    }

    private static boolean hasBegun(Jwt jwt) {
        Instant notBefore = jwt.getNotBefore();
        return notBefore == null || notBefore.isBefore(Instant.now().plus(CLOCK_SKEW));
    }

    private static Predicate<Jwt> passes(OAuth2TokenValidator<Jwt> validator) {
        return jwt -> !validator.validate(jwt).hasErrors();
    }

    private static OAuth2TokenValidator<Jwt> rule(Predicate<Jwt> holds, String otherwise) {
        return jwt -> holds.test(jwt)
                ? OAuth2TokenValidatorResult.success()
                : OAuth2TokenValidatorResult.failure(new OAuth2Error(OAuth2ErrorCodes.INVALID_TOKEN, otherwise, null));
    }
}
