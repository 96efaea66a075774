package org.ubipri.prisec.gateway.web.server;

import io.micrometer.core.instrument.MeterRegistry;
import org.apache.catalina.core.StandardHost;
import org.apache.coyote.ContinueResponseTiming;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.ubipri.prisec.gateway.web.limits.ConnectionLimiter;
import org.ubipri.prisec.gateway.web.limits.WebLimits;

/** Makes Tomcat keep to the limit on connections, and answer its own refusals with problem documents. */
@Configuration(proxyBeanMethods = false)
class TomcatConfiguration {
    @Bean
    ConnectionLimiter connectionLimiter(WebLimits limits, MeterRegistry meters) {
        return new ConnectionLimiter(limits.connections(), meters);
    }

    @Bean
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> limitedProtocol(ConnectionLimiter connections) {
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
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> problemValve(MeterRegistry meters) {
        return tomcat -> tomcat.addContextCustomizers(context -> {
            StandardHost host = (StandardHost) context.getParent();
            host.setErrorReportValveClass(ProblemValve.class.getName());
            host.getPipeline().addValve(new ProblemValve(meters));
        });
    }
}
