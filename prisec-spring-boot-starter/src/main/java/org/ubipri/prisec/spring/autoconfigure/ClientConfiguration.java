package org.ubipri.prisec.spring.autoconfigure;

import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.CoapOptions;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spring.internal.Measurements;
import org.ubipri.prisec.spring.internal.RejectionPublisher;
import org.ubipri.prisec.spring.internal.client.BackgroundClient;

/** The client, over the transport that the URL names. */
@Configuration(proxyBeanMethods = false)
@Conditional(ClientConfiguration.OnUrlOrCredentials.class)
@ConditionalOnMissingBean(PrisecClient.class)
class ClientConfiguration {
    private final PrisecProperties properties;
    private final ApplicationContext context;

    /** One without the other is a mistake to report. */
    static final class OnUrlOrCredentials implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            Environment environment = context.getEnvironment();
            return environment.containsProperty("prisec.url") || environment.containsProperty("prisec.credentials");
        }
    }

    ClientConfiguration(PrisecProperties properties, ApplicationContext context) {
        Setting.refuseUnknown(context.getEnvironment());
        this.properties = properties;
        this.context = context;
    }

    @Bean
    @ConditionalOnMissingBean
    Credentials prisecCredentials() {
        String location = Setting.required(
                "credentials", properties.credentials(), "give the path of the device's credentials file");
        return Setting.read("credentials", () -> CredentialsResource.read(location, context));
    }

    @Bean
    PrisecClient prisecClient(Credentials credentials, ObjectProvider<Measurements> meters) {
        String url = Setting.required("url", properties.url(), "give the broker's, such as mqtt://127.0.0.1:1883");
        Measurements measurements = meters.getIfAvailable(() -> Measurements.NONE);
        ClientOptions options = Setting.read(
                        "timeout", () -> ClientOptions.defaults().withTimeout(properties.timeout()))
                .withRejections(new RejectionPublisher(context, measurements));
        Supplier<PrisecClient> connector = url.matches("(?is)coaps?:.*")
                ? overCoap(url, credentials, options)
                : overMqtt(url, credentials, options);
        return Setting.read("url", () -> BackgroundClient.start(connector, options.timeout(), measurements));
    }

    private Supplier<PrisecClient> overMqtt(String url, Credentials credentials, ClientOptions client) {
        BrokerAddress address = Setting.read("url", () -> BrokerAddress.parse(url));
        MqttOptions plain = Optional.ofNullable(properties.mqtt())
                .map(MqttSettings::read)
                .orElseGet(MqttOptions::defaults)
                .withClient(client);
        MqttOptions options =
                bundleName().map(name -> secure(plain, name, address)).orElse(plain);
        return () -> PrisecMqtt.connect(url, credentials, options);
    }

    private MqttOptions secure(MqttOptions options, String bundleName, BrokerAddress address) {
        if (!address.tls()) {
            throw Setting.fault("url", "an SSL bundle is given, but the URL is not TLS; write " + address.scheme(true));
        }
        SslBundle bundle = context.getBeanProvider(SslBundles.class).stream()
                .filter(bundles -> bundles.getBundleNames().contains(bundleName))
                .findFirst()
                .orElseThrow(() -> Setting.fault(
                        "ssl.bundle", "there is no bundle " + Text.quote(bundleName) + " under spring.ssl.bundle"))
                .getBundle(bundleName);
        return Setting.read("ssl.bundle", () -> BundleOptions.apply(bundle, options));
    }

    private Supplier<PrisecClient> overCoap(String url, Credentials credentials, ClientOptions client) {
        if (properties.mqtt() != null || bundleName().isPresent()) {
            throw Setting.fault("url", "CoAP has no use for prisec.mqtt and prisec.ssl; remove those, or use MQTT");
        }
        if (!ClassUtils.isPresent("org.ubipri.prisec.coap.PrisecCoap", context.getClassLoader())) {
            throw Setting.fault("url", "CoAP needs the dependency org.ubipri.prisec:prisec-coap; add it, or use MQTT");
        }
        return () -> PrisecCoap.connect(url, credentials, CoapOptions.defaults().withClient(client));
    }

    private Optional<String> bundleName() {
        return Optional.ofNullable(properties.ssl())
                .map(PrisecProperties.Ssl::bundle)
                .filter(StringUtils::hasText);
    }
}
