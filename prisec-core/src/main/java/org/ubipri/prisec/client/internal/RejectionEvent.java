package org.ubipri.prisec.client.internal;

import java.util.OptionalLong;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.spi.text.Text;

/** A rejection as the listener gets it, with its wording for the log. */
public record RejectionEvent(String topic, Reason reason, boolean isOfSubscription, OptionalLong count, String why)
        implements Rejection {
    RejectionEvent(String topic, Reason reason, boolean isOfSubscription, OptionalLong count) {
        this(topic, reason, isOfSubscription, count, reason.explanation());
    }

    public static RejectionEvent message(String topic, Reason reason) {
        return new RejectionEvent(topic, reason, false, OptionalLong.of(1));
    }

    static RejectionEvent subscription(String filter, Reason reason) {
        return new RejectionEvent(filter, reason, true, OptionalLong.empty());
    }

    static RejectionEvent subscription(String filter, PrisecException failure) {
        return new RejectionEvent(
                filter, failure.reason(), true, OptionalLong.empty(), String.valueOf(failure.getMessage()));
    }

    public static RejectionEvent takeover(String filter) {
        return new RejectionEvent(filter, Reason.TAKEN_OVER, false, OptionalLong.empty());
    }

    public static RejectionEvent gap(String filter, OptionalLong count) {
        return new RejectionEvent(filter, Reason.MISSED, false, count);
    }

    @Override
    public String toString() {
        String what = why;
        if (reason == Reason.MISSED && count.isPresent()) {
            what = count.getAsLong() + (count.getAsLong() == 1 ? " message was" : " messages were")
                    + " lost on the way to this reader";
        } else if (count.orElse(1) > 1) {
            what += " (" + count.getAsLong() + " messages)";
        }
        return reason + " on " + Text.quote(topic) + ": " + what;
    }
}
