package org.ubipri.prisec.gateway.web.server;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.MethodParameter;
import org.springframework.http.converter.ByteArrayHttpMessageConverter;
import org.springframework.http.converter.HttpMessageConverters;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurationSupport;
import org.springframework.web.servlet.handler.MappedInterceptor;
import org.springframework.web.servlet.mvc.method.annotation.ExceptionHandlerExceptionResolver;
import org.ubipri.prisec.gateway.web.limits.ConnectionLimiter;
import org.ubipri.prisec.gateway.web.limits.WebLimits;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.CallInterceptor;
import org.ubipri.prisec.gateway.web.security.ScopeInterceptor;
import org.ubipri.prisec.keys.spi.KeyService;

/** Spring MVC with no object mapper: routes read through {@link Call} and answer through {@code Responses}. */
@Configuration(proxyBeanMethods = false)
class MvcConfiguration extends WebMvcConfigurationSupport {
    /** As beans, the two interceptors apply to every handler mapping, Actuator's too, and in this order. */
    @Bean
    static MappedInterceptor scopeInterceptor() {
        return new MappedInterceptor(null, new ScopeInterceptor());
    }

    @Bean
    static MappedInterceptor callInterceptor(KeyService service, WebLimits limits, ConnectionLimiter connections) {
        return new MappedInterceptor(null, new CallInterceptor(service, limits, connections));
    }

    @Override
    protected HttpMessageConverters createMessageConverters() {
        return HttpMessageConverters.forServer()
                .addCustomConverter(new ByteArrayHttpMessageConverter())
                .build();
    }

    /** Spring would leave out its own handlers, such as that of a browser's preflight, and a refusal there be a 500. */
    @Override
    protected ExceptionHandlerExceptionResolver createExceptionHandlerExceptionResolver() {
        return new ExceptionHandlerExceptionResolver() {
            @Override
            protected boolean shouldApplyTo(HttpServletRequest request, @Nullable Object handler) {
                return true;
            }
        };
    }

    @Override
    protected void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
        resolvers.add(new HandlerMethodArgumentResolver() {
            @Override
            public boolean supportsParameter(MethodParameter parameter) {
                return parameter.getParameterType() == Call.class;
            }

            @Override
            public Call resolveArgument(
                    MethodParameter parameter,
                    @Nullable ModelAndViewContainer container,
                    NativeWebRequest web,
                    @Nullable WebDataBinderFactory binders) {
                return CallInterceptor.callOf(requireNonNull(web.getNativeRequest(HttpServletRequest.class)));
            }
        });
    }
}
