package org.ubipri.prisec.gateway.web.security;

import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpHeaders;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.AuthenticationProvider;
import org.springframework.security.authentication.ProviderManager;
import org.springframework.security.oauth2.server.resource.InvalidBearerTokenException;
import org.springframework.security.oauth2.server.resource.web.authentication.BearerTokenAuthenticationConverter;
import org.springframework.security.oauth2.server.resource.web.authentication.BearerTokenAuthenticationFilter;
import org.springframework.security.web.DefaultSecurityFilterChain;
import org.springframework.security.web.FilterChainProxy;
import org.springframework.security.web.firewall.DefaultHttpFirewall;
import org.springframework.security.web.header.HeaderWriterFilter;
import org.springframework.security.web.header.writers.StaticHeadersWriter;
import org.springframework.security.web.header.writers.XContentTypeOptionsHeaderWriter;
import org.springframework.security.web.util.matcher.AnyRequestMatcher;
import org.springframework.util.StringUtils;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.HandlerExecutionChain;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;
import org.springframework.web.util.ServletRequestPathUtils;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.limits.WebLimits;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.spi.util.SteadyClock;

/**
 * Spring Security's filters, with no session, cookie or user store. Every {@link AuthenticationProvider} bean is offered
 * the bearer token, and {@link ScopeInterceptor} then checks the authorities.
 */
@Configuration(proxyBeanMethods = false)
class SecurityConfiguration {
    private static final String BEARER = "Bearer ";

    @Bean
    AuthenticationManager authenticationManager(
            List<AuthenticationProvider> providers, WebLimits limits, KeyService service, MeterRegistry meters) {
        FailedLoginThrottle throttle = new FailedLoginThrottle(limits.failedLogins(), new SteadyClock());
        return new ThrottledAuthentication(new ProviderManager(providers), throttle, service, meters);
    }

    @Bean
    FilterChainProxy springSecurityFilterChain(
            AuthenticationManager manager,
            List<RequestMappingInfoHandlerMapping> routes,
            HandlerExceptionResolver problems) {
        HeaderWriterFilter headers = new HeaderWriterFilter(List.of(
                new StaticHeadersWriter(HttpHeaders.CACHE_CONTROL, "no-store"), new XContentTypeOptionsHeaderWriter()));
        headers.setShouldWriteHeadersEagerly(true);
        FilterChainProxy filters = new FilterChainProxy(List.of(
                new DefaultSecurityFilterChain(
                        request -> needsToken(request, routes),
                        headers,
                        problemFilter(problems),
                        bearerFilter(manager)),
                new DefaultSecurityFilterChain(AnyRequestMatcher.INSTANCE, headers)));
        // The strict firewall is there for rules that match paths. Ours match handlers.
        filters.setFirewall(new DefaultHttpFirewall());
        return filters;
    }

    /**
     * A token is looked up only for a route that needs one, so that health and the console work without the database.
     * This grants nothing: if the answer were wrongly no, the interceptor would find no caller and refuse.
     */
    private static boolean needsToken(HttpServletRequest request, List<RequestMappingInfoHandlerMapping> routes) {
        try {
            ServletRequestPathUtils.parseAndCache(request);
            for (HandlerMapping mapping : routes) {
                HandlerExecutionChain route = mapping.getHandler(request);
                if (route != null) {
                    return ScopeInterceptor.needsToken(route.getHandler());
                }
            }
            return false;
        } catch (Exception e) {
            // Such as a wrong method. The dispatcher meets the same fault and answers it.
            return false;
        }
    }

    private static Filter bearerFilter(AuthenticationManager manager) {
        BearerTokenAuthenticationConverter converter = new BearerTokenAuthenticationConverter();
        // Spring's own resolver takes fewer characters than an operator may put in the first token.
        converter.setBearerTokenResolver(request -> {
            String header = request.getHeader(HttpHeaders.AUTHORIZATION);
            return StringUtils.startsWithIgnoreCase(header, BEARER)
                    ? header.substring(BEARER.length()).strip()
                    : null;
        });
        BearerTokenAuthenticationFilter filter = new BearerTokenAuthenticationFilter(manager, converter);
        filter.setAuthenticationEntryPoint((request, response, failure) -> {
            throw Problem.unauthorized(
                    failure instanceof InvalidBearerTokenException
                            ? String.valueOf(failure.getMessage())
                            : "the token is wrong or has been revoked");
        });
        return filter;
    }

    /** Gives a failure to authenticate the same problem document as a failure in a route. */
    private static Filter problemFilter(HandlerExceptionResolver problems) {
        return (request, response, chain) -> {
            try {
                chain.doFilter(request, response);
            } catch (RuntimeException e) {
                if (problems.resolveException((HttpServletRequest) request, (HttpServletResponse) response, null, e)
                        == null) {
                    throw e;
                }
            }
        };
    }
}
