package org.ubipri.prisec.gateway.web.security;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.http.HttpHeaders;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.ubipri.prisec.gateway.peers.Networks;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.Problem.Code;
import org.ubipri.prisec.keys.spi.link.LinkService;

/** Checks the token against the route that was matched, not against its path, so no spelling of a path gets past. */
public final class Gatekeeper implements HandlerInterceptor {
    private static final String CALLER = Caller.class.getName();
    private static final String BEARER = "Bearer ";

    private final Caller.Directory callers;
    private final FailedLoginThrottle guesses;
    private final LinkService service;
    private final Counter failures;

    public Gatekeeper(
            Caller.Directory callers, FailedLoginThrottle guesses, LinkService service, MeterRegistry meters) {
        this.service = service;
        this.callers = callers;
        this.guesses = guesses;
        this.failures = Counter.builder("prisec.logins.failed")
                .description("REST calls with a wrong token")
                .register(meters);
    }

    /** Empty on an open route. */
    public static Optional<Caller> callerOf(HttpServletRequest request) {
        return Optional.ofNullable((Caller) request.getAttribute(CALLER));
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        response.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
        response.setHeader("X-Content-Type-Options", "nosniff");
        if (handler instanceof HandlerMethod route && route.hasMethodAnnotation(NoToken.class)) {
            return true;
        }
        Caller caller = authenticate(request);
        List<String> sufficient = scopesThatOpen(handler, request);
        boolean anyWillDo = handler instanceof HandlerMethod route && route.hasMethodAnnotation(AnyToken.class);
        if (!anyWillDo && Collections.disjoint(caller.scopes(), sufficient)) {
            throw new Problem(
                    Code.FORBIDDEN, "this call needs a token with the scope " + String.join(" or ", sufficient));
        }
        request.setAttribute(CALLER, caller);
        return true;
    }

    private Caller authenticate(HttpServletRequest request) {
        String header = request.getHeader(HttpHeaders.AUTHORIZATION);
        if (header == null || !header.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
            throw unauthorized("send a token in the header 'Authorization: Bearer TOKEN'");
        }
        String token = header.substring(BEARER.length()).strip();
        Optional<Caller> caller = callers.holderOf(token);
        if (caller.isEmpty()) {
            failures.increment();
            recordFailure(request);
        }
        boolean isGuess = caller.isEmpty() || callers.isGuessable(token);
        if (isGuess && !guesses.mayLearnOutcome(request.getRemoteAddr(), caller.isPresent())) {
            throw new Problem(
                            Code.TOO_MANY_FAILURES,
                            "too many wrong tokens came from this address (prisec.limits.failed-logins)")
                    .withHeader(HttpHeaders.RETRY_AFTER, "1");
        }
        return caller.orElseThrow(() -> unauthorized("the token is wrong or has been revoked"));
    }

    private void recordFailure(HttpServletRequest request) {
        try {
            service.loginFailed("REST", null, Networks.shortened(request.getRemoteAddr()));
        } catch (StoreException e) {
            // The guess must still count against its address, or an outage would let anyone guess at any rate.
        }
    }

    private static List<String> scopesThatOpen(Object handler, HttpServletRequest request) {
        AllowedScopes allows =
                handler instanceof HandlerMethod route ? route.getMethodAnnotation(AllowedScopes.class) : null;
        List<String> scopes = new ArrayList<>(List.of(Scope.ADMIN.toString()));
        for (Scope scope : allows == null ? new Scope[0] : allows.value()) {
            scopes.add(scope == Scope.DEVICE ? scope + ":" + idIn(request) : scope.toString());
        }
        return scopes;
    }

    private static Object idIn(HttpServletRequest request) {
        Map<?, ?> variables = (Map<?, ?>) request.getAttribute(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE);
        return requireNonNull(variables.get("id"));
    }

    private static Problem unauthorized(String detail) {
        return new Problem(Code.UNAUTHORIZED, detail).withHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
    }
}
