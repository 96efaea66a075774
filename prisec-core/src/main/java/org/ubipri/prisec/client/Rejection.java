package org.ubipri.prisec.client;

import java.util.OptionalLong;
import org.ubipri.prisec.Reason;

/**
 * A message that was kept from the application, a gap in the messages, or a subscription that was refused. PRISEC alone
 * implements it.
 */
public interface Rejection {
    /** The message's topic as the broker gave it, or the filter that was refused or has a gap. */
    String topic();

    Reason reason();

    /** Whether a whole subscription was refused. It goes on after a rejected message or a gap. */
    boolean isOfSubscription();

    /**
     * How many messages it stands for: 1 for a rejected message, and more for {@link Reason#MISSED} and
     * {@link Reason#NO_HANDLER}. Empty for a gap of unknown size and for a refused subscription.
     */
    OptionalLong count();
}
