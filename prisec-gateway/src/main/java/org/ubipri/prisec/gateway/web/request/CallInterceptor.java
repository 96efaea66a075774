package org.ubipri.prisec.gateway.web.request;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.ubipri.prisec.gateway.memory.MemoryBudget;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.limits.BodyMemory;
import org.ubipri.prisec.gateway.web.limits.ConnectionLimiter;
import org.ubipri.prisec.gateway.web.limits.LargeResponse;
import org.ubipri.prisec.gateway.web.limits.RequestContent;
import org.ubipri.prisec.gateway.web.limits.TokenConcurrency;
import org.ubipri.prisec.gateway.web.limits.WebLimits;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Caller;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.link.HeapPlan;
import org.ubipri.prisec.spi.util.SteadyClock;

/** Makes the {@link Call} of an authorised request, and holds its permit and its memory until the response is written. */
public final class CallInterceptor implements HandlerInterceptor {
    private static final String ADMITTED = Admitted.class.getName();
    private static final Duration MAX_WAIT = Duration.ofSeconds(30);

    private final KeyService service;
    private final WebLimits limits;
    private final ConnectionLimiter connections;
    private final TokenConcurrency concurrency;
    private final BodyMemory memory = new BodyMemory(HeapPlan.OF_THIS_PROCESS, MemoryBudget.OF_THIS_PROCESS);
    private final LongSupplier clock = new SteadyClock();

    private record Admitted(Call call, TokenConcurrency.Permit permit, BodyMemory.Reservation reservation) {}

    public CallInterceptor(KeyService service, WebLimits limits, ConnectionLimiter connections) {
        this.service = service;
        this.limits = limits;
        this.connections = connections;
        this.concurrency = new TokenConcurrency(limits.connections() / 2, MAX_WAIT);
    }

    public static Call callOf(HttpServletRequest request) {
        return ((Admitted) requireNonNull(request.getAttribute(ADMITTED), "a route without a token has no caller"))
                .call();
    }

    static void beforeResponse(HttpServletRequest request) {
        if (request.getAttribute(ADMITTED) instanceof Admitted admitted) {
            admitted.reservation().releaseShared();
        }
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        Optional<Caller> caller = Caller.current();
        if (caller.isEmpty()) {
            return true;
        }
        String token = caller.get().tokenId();
        // A network server repeats no webhook. Reports need no limit, since one thread stores them all.
        boolean isReport = handler instanceof HandlerMethod route && takesReports(route);
        TokenConcurrency.Permit permit = isReport ? concurrency.admitWithoutLimit(token) : concurrency.admit(token);
        try {
            connections.markAuthenticated(token);
            if (!isReport) {
                permit.awaitStart();
            }
        } catch (Problem busy) {
            permit.close();
            throw busy;
        }
        BodyMemory.Reservation reservation = memory.new Reservation(permit);
        Call call = new Call(
                request,
                caller.get(),
                service,
                new RequestContent(request, limits, reservation, clock),
                new LargeResponse(reservation, clock));
        request.setAttribute(ADMITTED, new Admitted(call, permit, reservation));
        return true;
    }

    @Override
    public void afterCompletion(
            HttpServletRequest request, HttpServletResponse response, Object handler, @Nullable Exception failure) {
        if (request.getAttribute(ADMITTED) instanceof Admitted admitted) {
            // Tomcat may keep the request for a while yet, to read and drop the rest of its body.
            request.removeAttribute(ADMITTED);
            admitted.reservation().close();
            admitted.permit().close();
        }
    }

    private static boolean takesReports(HandlerMethod route) {
        AllowedScopes allowed = route.getMethodAnnotation(AllowedScopes.class);
        return allowed != null && List.of(allowed.value()).equals(List.of(Scope.REPORTS));
    }
}
