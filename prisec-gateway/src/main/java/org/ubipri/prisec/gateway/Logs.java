package org.ubipri.prisec.gateway;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.core.env.ConfigurableEnvironment;

/** What a gateway adds to {@link LogSetup}. */
final class Logs {
    /** Below a warning these quote what they receive: header lines, cookies, queries, bodies and datagrams. */
    private static final List<String> QUOTING = List.of(
            "org.apache.catalina",
            "org.apache.coyote",
            "org.apache.tomcat",
            "org.eclipse.californium",
            "org.springframework.http",
            "org.springframework.security",
            "org.springframework.web",
            // Subclasses of Spring's classes log under these names.
            "org.ubipri.prisec.gateway.telemetry.ActuatorMapping",
            "org.ubipri.prisec.gateway.web.server.MvcConfiguration");

    private Logs() {}

    /** The root's level must not reach them, whoever set it. A level given to one by name is left alone. */
    static void keepTrafficOut() {
        for (String name : QUOTING) {
            if (LoggerFactory.getLogger(name) instanceof Logger logger && logger.getLevel() == null) {
                logger.setLevel(
                        logger.getEffectiveLevel().isGreaterOrEqual(Level.WARN)
                                ? logger.getEffectiveLevel()
                                : Level.WARN);
            }
        }
    }

    /** Tomcat takes each thread that a request has started for a leak, since the store's are closed after it stops. */
    static void ignoreLeakWarnings() {
        if (LoggerFactory.getLogger("org.apache.catalina.loader") instanceof Logger logger
                && logger.getLevel() == null) {
            logger.setLevel(Level.ERROR);
        }
    }

    /** Whatever the logging set-up, and once for all the gateways of a process. */
    static synchronized void throttlePeers() {
        if (LoggerFactory.getILoggerFactory() instanceof LoggerContext logs
                && logs.getTurboFilterList().stream().noneMatch(LogThrottle.class::isInstance)) {
            LogThrottle throttle = new LogThrottle(() -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
            throttle.start();
            logs.addTurboFilter(throttle);
        }
    }

    /** Tomcat writes to java.util.logging, which would print past the levels set here. */
    static synchronized void captureJavaLogging() {
        if (!SLF4JBridgeHandler.isInstalled()) {
            SLF4JBridgeHandler.removeHandlersForRootLogger();
            SLF4JBridgeHandler.install();
        }
    }

    /** Applies Spring Boot's {@code logging.level.*} properties. */
    static void follow(ConfigurableEnvironment properties) {
        Binder.get(properties)
                .bind("logging.level", Bindable.mapOf(String.class, LogLevel.class))
                .ifBound(levels -> {
                    LoggingSystem logging = LoggingSystem.get(Logs.class.getClassLoader());
                    levels.forEach(
                            (name, level) -> logging.setLogLevel(name.equalsIgnoreCase("root") ? null : name, level));
                });
    }
}
