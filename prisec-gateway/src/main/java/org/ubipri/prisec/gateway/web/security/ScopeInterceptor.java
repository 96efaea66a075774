package org.ubipri.prisec.gateway.web.security;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.security.authorization.AuthorityAuthorizationManager;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.ubipri.prisec.gateway.web.Problem;

/**
 * Refuses a caller that lacks a route's scopes, before the body is read. It checks the handler that is about to run and
 * not the request's path, so no spelling of a path gets past it.
 */
public final class ScopeInterceptor implements HandlerInterceptor {
    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (!needsToken(handler)) {
            return true;
        }
        Authentication authentication = SecurityContextHolder.getContext().getAuthentication();
        if (authentication == null) {
            throw Problem.unauthorized("send a token in the header 'Authorization: Bearer TOKEN'");
        }
        if (handler instanceof HandlerMethod route && route.hasMethodAnnotation(AnyToken.class)) {
            return true;
        }
        List<String> scopes = sufficientScopes(handler, request);
        if (!AuthorityAuthorizationManager.hasAnyAuthority(Caller.authoritiesOf(scopes))
                .authorize(() -> authentication, handler)
                .isGranted()) {
            throw new Problem(
                    Problem.Code.FORBIDDEN, "this call needs a token with the scope " + String.join(" or ", scopes));
        }
        return true;
    }

    static boolean needsToken(Object handler) {
        return !(handler instanceof HandlerMethod route && route.hasMethodAnnotation(NoToken.class));
    }

    private static List<String> sufficientScopes(Object handler, HttpServletRequest request) {
        List<String> scopes = new ArrayList<>(List.of(Scope.ADMIN.toString()));
        if (handler instanceof HandlerMethod route) {
            AllowedScopes allowed = route.getMethodAnnotation(AllowedScopes.class);
            for (Scope scope : allowed == null ? new Scope[0] : allowed.value()) {
                scopes.add(scope == Scope.DEVICE ? scope + ":" + idIn(request) : scope.toString());
            }
        }
        return scopes;
    }

    private static Object idIn(HttpServletRequest request) {
        Map<?, ?> variables = (Map<?, ?>) request.getAttribute(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE);
        return requireNonNull(variables.get("id"));
    }
}
