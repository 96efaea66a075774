package org.ubipri.prisec.client.internal;

import java.util.logging.Logger;
import org.ubipri.prisec.client.PrisecClient;

/** Runs code whose failure must not stop the client, and logs that failure. */
final class Callbacks {
    private static final Logger LOG = Logger.getLogger(PrisecClient.class.getName());

    private Callbacks() {}

    static void runLogged(Runnable code) {
        try {
            code.run();
        } catch (RuntimeException | Error e) {
            log(e, "");
        }
    }

    /** The exception's message is left out: parsers like to quote their input, which here is a payload. */
    static void log(Throwable failure, String where) {
        StringBuilder trace = new StringBuilder(
                "the client goes on after " + failure.getClass().getName() + where);
        for (StackTraceElement frame : failure.getStackTrace()) {
            trace.append("\n\tat ").append(frame);
        }
        LOG.warning(trace.toString());
    }
}
