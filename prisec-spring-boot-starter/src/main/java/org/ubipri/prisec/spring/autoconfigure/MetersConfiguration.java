package org.ubipri.prisec.spring.autoconfigure;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.spring.internal.Measurements;
import org.ubipri.prisec.spring.internal.listener.ListenerContainer;

/** The meters, for an application that has a registry. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(MeterRegistry.class)
@ConditionalOnBean({MeterRegistry.class, ListenerContainer.class})
class MetersConfiguration {
    @Bean
    Measurements prisecMeasurements(MeterRegistry registry) {
        return new MicrometerMeasurements(registry);
    }

    @Bean
    SmartInitializingSingleton prisecGauge(MeterRegistry registry, PrisecClient client, ListenerContainer listeners) {
        return () -> Gauge.builder(
                        "prisec.client.up",
                        () -> ClientStatus.of(client, listeners).isUp() ? 1 : 0)
                .description("Whether the client is connected, with every listener subscribed")
                .register(registry);
    }
}
