package org.ubipri.prisec.spring.internal.listener;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spring.PrisecListenerFailure;

/** {@code converted} says whether the method got its arguments, so that {@code cause} is the application's. */
record FailedCall(String listener, Message message, Throwable cause, boolean converted)
        implements PrisecListenerFailure {
    String outcome() {
        return converted ? "FAILURE" : "BAD_PAYLOAD";
    }

    /** For the log. It leaves out the text of the application's exceptions, which may quote the payload. */
    String withStackTrace() {
        StringBuilder trace = new StringBuilder(toString());
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable each = cause; converted && each != null && seen.add(each); each = each.getCause()) {
            if (seen.size() > 1) {
                trace.append("\nCaused by: ").append(nameOf(each));
            }
            for (StackTraceElement frame : each.getStackTrace()) {
                trace.append("\n\tat ").append(frame);
            }
        }
        return trace.toString();
    }

    @Override
    public String toString() {
        return "%s did not handle a message from %s on %s: %s"
                .formatted(
                        listener,
                        message.writer(),
                        Text.quote(message.topic()),
                        converted ? nameOf(cause) : cause.getMessage());
    }

    private static String nameOf(Throwable failure) {
        String name = failure.getClass().getName();
        return failure instanceof PrisecException known ? name + " (" + known.reason() + ")" : name;
    }
}
