package org.ubipri.prisec.gateway.signon;

import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.ubipri.prisec.gateway.tokens.SessionRules;

/** A gateway without sign-on loads none of this. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBean(OidcSettings.class)
@Import({
    OidcProvider.class,
    SigningKeys.class,
    People.class,
    JwtAuthentication.class,
    CodeFlow.class,
    ConsoleSessions.class
})
class SignOnConfiguration {
    @Bean
    SessionRules sessionRules(People people) {
        return people.rules();
    }
}
