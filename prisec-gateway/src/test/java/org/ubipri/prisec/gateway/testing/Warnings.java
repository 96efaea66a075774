package org.ubipri.prisec.gateway.testing;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.util.List;
import org.slf4j.LoggerFactory;

/** What one class logs, until this is closed. */
public final class Warnings extends ListAppender<ILoggingEvent> implements AutoCloseable {
    private final Logger log;

    public Warnings(Class<?> source) {
        this(source.getName());
    }

    public Warnings(String source) {
        log = (Logger) LoggerFactory.getLogger(source);
        start();
        log.addAppender(this);
    }

    public synchronized List<String> lines() {
        return list.stream().map(ILoggingEvent::getFormattedMessage).toList();
    }

    @Override
    public void close() {
        log.detachAppender(this);
    }
}
