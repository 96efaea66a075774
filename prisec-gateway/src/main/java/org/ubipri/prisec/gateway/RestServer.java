package org.ubipri.prisec.gateway;

import static java.util.Objects.requireNonNull;

import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.SslStoreBundle;
import org.springframework.boot.tomcat.autoconfigure.servlet.TomcatServletWebServerAutoConfiguration;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.boot.web.server.servlet.context.AnnotationConfigServletWebServerApplicationContext;
import org.springframework.boot.webmvc.autoconfigure.DispatcherServletAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.mqtt.spi.tls.TlsIdentity;
import org.ubipri.prisec.spi.text.Text;

/** The Spring context: Tomcat, the scheduled tasks, and every component in the packages below this one. */
final class RestServer extends AnnotationConfigServletWebServerApplicationContext {
    private static final Logger LOG = LoggerFactory.getLogger(RestServer.class);
    private static final Map<String, Object> DEFAULTS = Map.of(
            "server.shutdown", "graceful",
            "spring.mvc.servlet.load-on-startup", "1");

    private final Runnable beforeListening;

    /** Only the auto-configuration that is needed, since evaluating all of it takes seconds on a small machine. */
    @Configuration(proxyBeanMethods = false)
    @ComponentScan
    @EnableScheduling
    @ImportAutoConfiguration({TomcatServletWebServerAutoConfiguration.class, DispatcherServletAutoConfiguration.class})
    static class Components {
        /** It is never interrupted, since an interrupt inside the database can close its file. */
        @Bean
        ThreadPoolTaskScheduler taskScheduler() {
            ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
            scheduler.setThreadNamePrefix("prisec-scheduler-");
            scheduler.setPoolSize(3);
            scheduler.setWaitForTasksToCompleteOnShutdown(true);
            scheduler.setAwaitTerminationSeconds(10);
            scheduler.setErrorHandler(failure -> {
                // The store reports its own failure, once.
                if (!(failure instanceof StoreException)) {
                    LOG.error("A scheduled task failed", failure);
                }
            });
            return scheduler;
        }
    }

    private RestServer(Runnable beforeListening) {
        this.beforeListening = beforeListening;
    }

    /** Components can ask for any of {@code parts} by its type. The context does not close them. */
    static RestServer launch(
            Settings settings, ConfigurableEnvironment properties, List<Object> parts, Runnable beforeListening) {
        InetSocketAddress bind = settings.http;
        Map<String, Object> address =
                Map.of("server.address", bind.getAddress().getHostAddress(), "server.port", bind.getPort());
        properties.getPropertySources().addFirst(new MapPropertySource("address", address));
        properties.getPropertySources().addLast(new MapPropertySource("defaults", DEFAULTS));
        properties.getPropertySources().addLast(new MapPropertySource("limits", settings.webLimits.forTomcat()));
        ConfigurationPropertySources.attach(properties);

        RestServer context = new RestServer(beforeListening);
        context.setEnvironment(properties);
        parts.forEach(part ->
                context.getBeanFactory().registerSingleton(part.getClass().getName(), part));
        settings.identity.ifPresent(context::secure);
        settings.oidc.ifPresent(oidc -> context.getBeanFactory().registerSingleton("oidc", oidc));
        context.register(Components.class);
        try {
            context.refresh();
            return context;
        } catch (RuntimeException e) {
            throw cannotStart(bind, e);
        }
    }

    @Override
    protected void finishRefresh() {
        beforeListening.run();
        super.finishRefresh();
    }

    private void secure(TlsIdentity identity) {
        SslBundle bundle = SslBundle.of(
                SslStoreBundle.of(identity.exposeAsKeyStore(), TlsIdentity.STORE_PASSWORD, null),
                SslBundleKey.of(TlsIdentity.STORE_PASSWORD));
        getBeanFactory().registerSingleton("sslBundles", new DefaultSslBundleRegistry("prisec", bundle));
        getEnvironment()
                .getPropertySources()
                .addLast(new MapPropertySource("tls", Map.of("server.ssl.bundle", "prisec")));
    }

    String scheme() {
        return Ssl.isEnabled(getBean(ServerProperties.class).getSsl()) ? "https" : "http";
    }

    int port() {
        return requireNonNull(getWebServer()).getPort();
    }

    private static RuntimeException cannotStart(InetSocketAddress bind, RuntimeException failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        return new IllegalStateException(
                cause instanceof BindException
                        ? "cannot serve HTTP on %s:%d (%s); stop what uses the port, or choose another with --http-port"
                                .formatted(bind.getHostString(), bind.getPort(), cause.getMessage())
                        : "the HTTP server cannot start (" + Text.printable(String.valueOf(cause.getMessage()))
                                + "); check the server.* properties",
                failure);
    }
}
