package org.ubipri.prisec.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.util.LogbackMDCAdapter;
import ch.qos.logback.core.read.ListAppender;
import org.junit.jupiter.api.Test;

class LogThrottleTest {
    private long now;

    @Test
    void writesAFewLinesOfAKindAndLaterTheCountOfTheRest() {
        LoggerContext logs = new LoggerContext();
        logs.setMDCAdapter(new LogbackMDCAdapter());
        ListAppender<ILoggingEvent> lines = new ListAppender<>();
        lines.start();
        logs.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(lines);
        logs.addTurboFilter(new LogThrottle(() -> now));
        Logger broker = logs.getLogger("org.apache.activemq.Server");

        for (int port = 0; port < 1000; port++) {
            broker.error("AMQ224096: garbage from port " + port);
        }
        broker.error("AMQ222010: the disk failed");
        now += 61_000;
        broker.error("AMQ224096: garbage again");

        assertThat(lines.list)
                .extracting(ILoggingEvent::getFormattedMessage)
                .hasSize(8)
                .endsWith(
                        "AMQ222010: the disk failed",
                        "995 lines like the next were left out",
                        "AMQ224096: garbage again");
    }
}
