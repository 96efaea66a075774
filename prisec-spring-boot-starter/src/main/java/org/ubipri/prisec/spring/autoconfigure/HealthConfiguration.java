package org.ubipri.prisec.spring.autoconfigure;

import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.spring.internal.listener.ListenerContainer;

/** A health indicator that reports what the client already knows, so that a probe never waits for the network. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(HealthIndicator.class)
@ConditionalOnBean(ListenerContainer.class)
class HealthConfiguration {
    @Bean
    @ConditionalOnEnabledHealthIndicator("prisec")
    @ConditionalOnMissingBean(name = {"prisecHealthIndicator", "prisecHealthContributor"})
    HealthIndicator prisecHealthIndicator(PrisecClient client, ListenerContainer listeners) {
        return () -> healthOf(ClientStatus.of(client, listeners));
    }

    private static Health healthOf(ClientStatus status) {
        Health.Builder health = status.isUp() ? Health.up() : Health.unknown();
        status.problem()
                .ifPresent(problem -> health.down()
                        .withDetail("reason", problem.reason().name())
                        .withDetail("error", String.valueOf(problem.getMessage())));
        Map<String, String> states = new LinkedHashMap<>();
        status.refusals()
                .forEach((filter, refusal) ->
                        states.put(filter, refusal.map(Reason::name).orElse("SUBSCRIBED")));
        return health.withDetail("subscriptions", states).build();
    }
}
