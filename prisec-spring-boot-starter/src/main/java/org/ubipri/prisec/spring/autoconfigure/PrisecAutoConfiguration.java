package org.ubipri.prisec.spring.autoconfigure;

import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.spring.internal.listener.ListenerContainer;
import org.ubipri.prisec.spring.internal.listener.ListenerScan;

/** Sets up the client, the template, the listeners, the health indicator and the meters. */
@AutoConfiguration(
        afterName = "org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration")
@ConditionalOnBooleanProperty(name = "prisec.enabled", matchIfMissing = true)
@EnableConfigurationProperties(PrisecProperties.class)
// In this order, since each has conditions on the beans of those before it.
@Import({ClientConfiguration.class, MessagingConfiguration.class, HealthConfiguration.class, MetersConfiguration.class})
public final class PrisecAutoConfiguration {
    PrisecAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean(ListenerContainer.class)
    SmartInitializingSingleton prisecListenerCheck(ConfigurableApplicationContext context) {
        return () -> new ListenerScan(context.getBeanFactory(), context.getEnvironment())
                .requireNone(
                        context.getBeanNamesForType(PrisecClient.class).length > 1
                                ? "there are several PrisecClient beans; mark the listeners' one @Primary"
                                : "there is no client; set prisec.url and prisec.credentials, or prisec.enabled=false");
    }
}
