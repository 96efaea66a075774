package org.ubipri.prisec.gateway.devices;

import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import org.springframework.security.authentication.AbstractAuthenticationToken;
import org.springframework.security.authentication.AuthenticationProvider;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.authentication.WebAuthenticationDetails;
import org.springframework.security.web.authentication.preauth.PreAuthenticatedAuthenticationToken;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.keys.spi.KeyService;

/** Lets enrolment codes pass the manager that tokens pass, so that wrong ones share their count, trail and throttle. */
@Component
final class CodeAuthenticationProvider implements AuthenticationProvider {
    private final KeyService service;

    /** A type of its own, so that no code is taken for a bearer token, nor a token for a code. */
    static final class Attempt extends AbstractAuthenticationToken {
        private final byte[] codeHash;

        Attempt(byte[] codeHash, HttpServletRequest request) {
            super(List.of());
            this.codeHash = codeHash;
            setDetails(new WebAuthenticationDetails(request));
        }

        @Override
        public Object getCredentials() {
            return "";
        }

        @Override
        public Object getPrincipal() {
            return "";
        }
    }

    CodeAuthenticationProvider(KeyService service) {
        this.service = service;
    }

    @Override
    public boolean supports(Class<?> type) {
        return type == Attempt.class;
    }

    /** The result has the device's id as its name, and no authority. The code stays open. */
    @Override
    public Authentication authenticate(Authentication attempt) {
        String device = service.administer(
                        "REST client", site -> EnrolmentService.deviceOf(site, ((Attempt) attempt).codeHash))
                .orElseThrow(() -> new BadCredentialsException("no such code"));
        return new PreAuthenticatedAuthenticationToken(device, null, List.of());
    }
}
