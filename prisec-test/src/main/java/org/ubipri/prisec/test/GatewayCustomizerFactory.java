package org.ubipri.prisec.test;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;

/** Carries out {@link AutoConfigurePrisecGateway}. Spring's test framework finds it in {@code spring.factories}. */
final class GatewayCustomizerFactory implements ContextCustomizerFactory {
    private static final String BEAN = "prisecGateway";

    /** These go with the URL that is being replaced. The starter takes an empty setting for an absent one. */
    private static final List<String> OF_ANOTHER_BROKER = List.of(
            "prisec.ssl.bundle",
            "prisec.mqtt.username",
            "prisec.mqtt.password",
            "prisec.mqtt.client-id",
            "prisec.mqtt.topic-prefix");

    @Override
    public @Nullable ContextCustomizer createContextCustomizer(
            Class<?> test, List<ContextConfigurationAttributes> attributes) {
        AutoConfigurePrisecGateway wanted =
                TestContextAnnotationUtils.findMergedAnnotation(test, AutoConfigurePrisecGateway.class);
        return wanted == null ? null : new Customizer(wanted.site(), wanted.device());
    }

    /** Tests share a context only if their customizers are equal. */
    private record Customizer(String site, String device) implements ContextCustomizer {
        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
            InProcessGateway gateway = InProcessGateway.start(site, readSite(context));
            try {
                Map<String, Object> properties = new HashMap<>();
                OF_ANOTHER_BROKER.forEach(name -> properties.put(name, ""));
                properties.put("prisec.url", gateway.mqttUrl());
                properties.put(
                        "prisec.credentials",
                        gateway.credentialsFile(device).toUri().toString());
                context.getEnvironment().getPropertySources().addFirst(new MapPropertySource(BEAN, properties));
            } catch (RuntimeException e) {
                gateway.close();
                throw e;
            }
            // As the first to be registered it is the last to be closed, after the application's client.
            DefaultSingletonBeanRegistry beans = (DefaultSingletonBeanRegistry) context.getBeanFactory();
            beans.registerSingleton(BEAN, gateway);
            beans.registerDisposableBean(BEAN, gateway::close);
        }

        private byte[] readSite(ConfigurableApplicationContext context) {
            try {
                return context.getResource(site).getContentAsByteArray();
            } catch (IOException e) {
                throw new UncheckedIOException("cannot read the site file " + site, e);
            }
        }
    }
}
