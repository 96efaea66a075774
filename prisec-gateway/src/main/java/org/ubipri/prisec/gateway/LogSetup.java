package org.ubipri.prisec.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.ClassicConstants;
import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.spi.ContextAwareBase;
import java.util.List;

/**
 * Warnings only, and on standard error, since standard output carries payloads and answers. It is code because reading
 * logback.xml would slow the start of every command. Logback finds it as a service.
 */
public final class LogSetup extends ContextAwareBase implements Configurator {
    /** Their warnings repeat what a caller is told in a problem document, or an operator in one line. */
    private static final List<String> REPETITIVE =
            List.of("org.springframework.web", "org.flywaydb", "org.ubipri.prisec.gateway.RestServer");

    @Override
    public ExecutionStatus configure(LoggerContext logs) {
        if (System.getProperty(ClassicConstants.CONFIG_FILE_PROPERTY) != null) {
            return ExecutionStatus.INVOKE_NEXT_IF_ANY;
        }
        PatternLayoutEncoder lines = new PatternLayoutEncoder();
        lines.setContext(logs);
        lines.setCharset(UTF_8);
        lines.setPattern("%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %logger{0}: %msg%n");
        lines.start();
        ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
        console.setContext(logs);
        console.setTarget("System.err");
        console.setEncoder(lines);
        console.start();

        Logger root = logs.getLogger(Logger.ROOT_LOGGER_NAME);
        root.setLevel(Level.WARN);
        root.addAppender(console);
        REPETITIVE.forEach(name -> logs.getLogger(name).setLevel(Level.ERROR));
        // It logs an error for each malformed datagram, so any unauthenticated client could fill the log.
        logs.getLogger("org.eclipse.californium.oscore").setLevel(Level.OFF);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }
}
