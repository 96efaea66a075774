package org.ubipri.prisec.gateway.web.server;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import org.apache.catalina.core.StandardHost;
import org.apache.coyote.ContinueResponseTiming;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.MethodParameter;
import org.springframework.http.converter.ByteArrayHttpMessageConverter;
import org.springframework.http.converter.HttpMessageConverters;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurationSupport;
import org.springframework.web.servlet.mvc.method.annotation.ExceptionHandlerExceptionResolver;
import org.ubipri.prisec.gateway.web.limits.ConnectionLimiter;
import org.ubipri.prisec.gateway.web.limits.WebLimits;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.CallInterceptor;
import org.ubipri.prisec.gateway.web.security.Caller;
import org.ubipri.prisec.gateway.web.security.FailedLoginThrottle;
import org.ubipri.prisec.gateway.web.security.Gatekeeper;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.spi.util.SteadyClock;

/** Spring MVC with no object mapper: routes read through {@link Call} and answer through {@code Responses}. */
@Configuration(proxyBeanMethods = false)
class MvcConfiguration extends WebMvcConfigurationSupport {
    private final Caller.Directory callers;
    private final KeyService service;
    private final WebLimits limits;
    private final MeterRegistry meters;
    private final ConnectionLimiter connections;

    MvcConfiguration(
            Caller.Directory callers,
            KeyService service,
            WebLimits limits,
            MeterRegistry meters,
            ConnectionLimiter connections) {
        this.callers = callers;
        this.service = service;
        this.limits = limits;
        this.meters = meters;
        this.connections = connections;
    }

    @Bean
    static ConnectionLimiter connections(WebLimits limits, MeterRegistry meters) {
        return new ConnectionLimiter(limits.connections(), meters);
    }

    @Bean
    static WebServerFactoryCustomizer<TomcatServletWebServerFactory> watchedTomcat(ConnectionLimiter connections) {
        return tomcat -> {
            tomcat.setProtocol(LimitedHttpProtocol.class.getName());
            tomcat.addConnectorCustomizers(connector -> {
                LimitedHttpProtocol http = (LimitedHttpProtocol) connector.getProtocolHandler();
                http.reportTo(connections);
                // A client that asks first is spared sending a body that will be refused.
                http.setContinueResponseTiming(ContinueResponseTiming.ON_REQUEST_BODY_READ.toString());
            });
        };
    }

    /** It runs after Spring Boot has added its own error valve, and the last one added answers first. */
    @Bean
    static WebServerFactoryCustomizer<TomcatServletWebServerFactory> problemsFromTomcat(RefusalMeter refusals) {
        return tomcat -> tomcat.addContextCustomizers(context -> {
            StandardHost host = (StandardHost) context.getParent();
            host.setErrorReportValveClass(ProblemValve.class.getName());
            host.getPipeline().addValve(new ProblemValve(refusals));
        });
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
    protected void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(new Gatekeeper(
                callers, new FailedLoginThrottle(limits.failedLogins(), new SteadyClock()), service, meters));
        registry.addInterceptor(new CallInterceptor(service, limits, connections));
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
