package org.ubipri.prisec.gateway.signon;

import static java.util.Objects.requireNonNull;

import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.JWKSetCacheRefreshEvaluator;
import com.nimbusds.jose.jwk.source.JWKSetSource;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.SecurityContext;
import java.text.ParseException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.security.oauth2.core.OAuth2TokenValidator;
import org.springframework.security.oauth2.jose.jws.SignatureAlgorithm;
import org.springframework.security.oauth2.jwt.BadJwtException;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtException;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;
import org.ubipri.prisec.gateway.web.Problem;

/**
 * The provider's public keys. Nimbus keeps them for five minutes, and fetches them again for a key that it does not
 * know, though not so often that made-up tokens could flood the provider.
 */
final class SigningKeys {
    private final OidcProvider provider;
    private final JWKSource<SecurityContext> cache;
    private volatile @Nullable Exception lastFailure;

    SigningKeys(OidcProvider provider) {
        this.provider = provider;
        this.cache = JWKSourceBuilder.create(new Download())
                .refreshAheadCache(false)
                .rateLimited(OidcProvider.PATIENCE.toMillis())
                .build();
    }

    /**
     * It takes RSA and ECDSA signatures only, so neither an unsigned token nor one under a shared secret passes. It throws
     * {@link BadJwtException} for a wrong token, and a {@link Problem} if it cannot tell for want of the keys.
     */
    JwtDecoder decoder(OAuth2TokenValidator<Jwt> validator) {
        NimbusJwtDecoder decoder = NimbusJwtDecoder.withJwkSource(this::select)
                .jwsAlgorithms(allowed -> allowed.addAll(List.of(SignatureAlgorithm.values())))
                .build();
        decoder.setJwtValidator(validator);
        return token -> {
            try {
                return decoder.decode(token);
            } catch (JwtException e) {
                if (e.getCause() instanceof KeySourceException) {
                    Exception cause = lastFailure;
                    throw cause instanceof Problem known ? known : provider.unavailable(cause == null ? e : cause);
                }
                throw e instanceof BadJwtException ? e : new BadJwtException(String.valueOf(e.getMessage()), e);
            }
        };
    }

    private List<JWK> select(JWKSelector selector, @Nullable SecurityContext context) throws KeySourceException {
        try {
            return cache.get(selector, context);
        } catch (RateLimitReachedException e) {
            if (lastFailure != null) {
                throw e;
            }
            // The keys were fetched a moment ago, and this one is not among them.
            return List.of();
        }
    }

    private final class Download implements JWKSetSource<SecurityContext> {
        @Override
        public JWKSet getJWKSet(JWKSetCacheRefreshEvaluator refresh, long now, @Nullable SecurityContext context)
                throws KeySourceException {
            try {
                String address = provider.registration().getProviderDetails().getJwkSetUri();
                JWKSet keys = JWKSet.parse(provider.fetch(requireNonNull(address), Optional.empty()));
                lastFailure = null;
                return keys;
            } catch (ParseException | RuntimeException e) {
                lastFailure = e;
                throw new KeySourceException(e);
            }
        }

        @Override
        public void close() {}
    }
}
