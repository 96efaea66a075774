package org.ubipri.prisec.spring.autoconfigure;

import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.messaging.converter.CompositeMessageConverter;
import org.springframework.messaging.converter.JacksonJsonMessageConverter;
import org.springframework.messaging.converter.MessageConverter;
import org.springframework.messaging.converter.StringMessageConverter;
import org.springframework.validation.Validator;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.spring.PrisecTemplate;
import org.ubipri.prisec.spring.internal.Measurements;
import org.ubipri.prisec.spring.internal.listener.ListenerArguments;
import org.ubipri.prisec.spring.internal.listener.ListenerContainer;
import org.ubipri.prisec.spring.internal.listener.ListenerScan;
import tools.jackson.databind.json.JsonMapper;

/** The template and the listeners, over the starter's client or the application's own. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnSingleCandidate(PrisecClient.class)
class MessagingConfiguration {
    private static final String CONVERTER = "prisecMessageConverter";

    /** It goes by its name, since an application can have converters for other brokers. */
    @Bean(name = CONVERTER, defaultCandidate = false)
    @ConditionalOnMissingBean(name = CONVERTER)
    MessageConverter prisecMessageConverter(ObjectProvider<JsonMapper> mapper) {
        return new CompositeMessageConverter(List.of(
                new StringMessageConverter(),
                new JacksonJsonMessageConverter(mapper.getIfAvailable(JsonMapper::shared))));
    }

    @Bean
    @ConditionalOnMissingBean
    PrisecTemplate prisecTemplate(PrisecClient client, @Qualifier(CONVERTER) MessageConverter converter) {
        return new PrisecTemplate(client, converter);
    }

    @Bean
    ListenerContainer prisecListenerContainer(
            PrisecClient client,
            @Qualifier(CONVERTER) MessageConverter converter,
            ObjectProvider<Validator> validator,
            ObjectProvider<Measurements> meters,
            PrisecProperties properties,
            ConfigurableApplicationContext context) {
        return new ListenerContainer(
                client,
                new ListenerScan(context.getBeanFactory(), context.getEnvironment()),
                new ListenerArguments(converter, validator.getIfUnique()),
                context,
                meters.getIfAvailable(() -> Measurements.NONE),
                properties.timeout());
    }
}
