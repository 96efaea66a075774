package org.ubipri.prisec.gateway.web.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.authentication.WebAuthenticationDetails;
import org.ubipri.prisec.gateway.testing.ScriptedService;

class ThrottledAuthenticationTest {
    private final ScriptedService audit = new ScriptedService();
    private final AuthenticationManager manager = new ThrottledAuthentication(
            ThrottledAuthenticationTest::check, new FailedLoginThrottle(1, () -> 0), audit, new SimpleMeterRegistry());

    @Test
    void aThrottledGuessWaitsForTheAuditTrailWhetherItIsRightOrWrong() {
        assertThatThrownBy(() -> offer("wrong")).isInstanceOf(BadCredentialsException.class);

        assertThatThrownBy(() -> offer("wrong")).hasMessageContaining("too many wrong tokens");
        assertThatThrownBy(() -> offer("chosen")).hasMessageContaining("too many wrong tokens");

        assertThat(audit.failedLogins).hasValue(3);
    }

    @Test
    void aGeneratedTokenIsNeverThrottled() {
        assertThatThrownBy(() -> offer("wrong")).isInstanceOf(BadCredentialsException.class);

        assertThat(offer("generated").isAuthenticated()).isTrue();
        assertThat(audit.failedLogins).hasValue(1);
    }

    private Authentication offer(String token) {
        TestingAuthenticationToken attempt = new TestingAuthenticationToken(token, null);
        attempt.setDetails(new WebAuthenticationDetails("127.0.0.1", null));
        return manager.authenticate(attempt);
    }

    private static Authentication check(Authentication attempt) {
        String token = attempt.getName();
        if (token.equals("wrong")) {
            throw new BadCredentialsException("no such token");
        }
        return new Caller(token, token, Set.of(), Set.of(), token.equals("chosen")).toAuthentication();
    }
}
