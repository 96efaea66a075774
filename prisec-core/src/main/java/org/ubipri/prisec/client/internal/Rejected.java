package org.ubipri.prisec.client.internal;

import java.util.OptionalLong;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.spi.text.Text;

public record Rejected(String topic, Reason reason, boolean isOfSubscription, OptionalLong count, String why)
        implements Rejection {
    Rejected(String topic, Reason reason, boolean isOfSubscription, OptionalLong count) {
        this(topic, reason, isOfSubscription, count, reason.explanation());
    }

    static Rejected message(String topic, Reason reason) {
        return new Rejected(topic, reason, false, OptionalLong.of(1));
    }

    static Rejected subscription(String filter, Reason reason) {
        return new Rejected(filter, reason, true, OptionalLong.empty());
    }

    static Rejected subscription(String filter, PrisecException failure) {
        return new Rejected(filter, failure.reason(), true, OptionalLong.empty(), String.valueOf(failure.getMessage()));
    }

    public static Rejected takeover(String filter) {
        return new Rejected(filter, Reason.TAKEN_OVER, false, OptionalLong.empty());
    }

    static Rejected gap(String filter, OptionalLong count) {
        return new Rejected(filter, Reason.MISSED, false, count);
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
