package org.ubipri.prisec.gateway.web.security;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.web.authentication.WebAuthenticationDetails;
import org.ubipri.prisec.gateway.peers.Networks;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.keys.spi.link.LinkService;

/** Counts, audits and throttles the tokens that no authentication provider accepts. */
final class ThrottledAuthentication implements AuthenticationManager {
    private final AuthenticationManager providers;
    private final FailedLoginThrottle throttle;
    private final LinkService audit;
    private final Counter failures;

    ThrottledAuthentication(
            AuthenticationManager providers, FailedLoginThrottle throttle, LinkService audit, MeterRegistry meters) {
        this.providers = providers;
        this.throttle = throttle;
        this.audit = audit;
        this.failures = Counter.builder("prisec.logins.failed")
                .description("REST calls with a wrong token")
                .register(meters);
    }

    @Override
    public Authentication authenticate(Authentication attempt) {
        String address = ((WebAuthenticationDetails) requireNonNull(attempt.getDetails())).getRemoteAddress();
        try {
            Authentication accepted = providers.authenticate(attempt);
            if (accepted.getPrincipal() instanceof Caller caller
                    && caller.guessable()
                    && !throttle.mayLearnOutcome(address, true)) {
                // It takes as long as a wrong token does, or the time would give the outcome away.
                recordFailure(address, "");
                throw tooManyFailures();
            }
            return accepted;
        } catch (CallerRefusedException refused) {
            // This is no guess, and a 429 would hide the reason from a program that keeps trying.
            recordFailure(address, " as " + refused.actor());
            throw refused.problem();
        } catch (AuthenticationException wrong) {
            recordFailure(address, "");
            throw throttle.mayLearnOutcome(address, false) ? wrong : tooManyFailures();
        }
    }

    private static Problem tooManyFailures() {
        return new Problem(
                        Problem.Code.TOO_MANY_FAILURES,
                        "too many wrong tokens came from this address (prisec.limits.failed-logins)")
                .retryShortly();
    }

    /** The caller goes in the detail, since each actor has an allowance of lines in the trail. */
    private void recordFailure(String address, String caller) {
        failures.increment();
        try {
            audit.loginFailed("REST", null, Networks.shortened(address) + caller);
        } catch (StoreException e) {
            // The guess must still count against its address, or an outage would let anyone guess at any rate.
        }
    }
}
