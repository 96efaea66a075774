package org.ubipri.prisec.client;

import java.util.Optional;
import org.ubipri.prisec.Reason;

/** A subscription to the messages under a topic filter. PRISEC alone implements this interface. */
public interface Subscription extends AutoCloseable {
    /** Why the key service refuses the filter at present; empty while it is allowed. */
    Optional<Reason> refusal();

    @Override
    void close();
}
