package org.ubipri.prisec.spring.internal.listener;

import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Subscription;
import org.ubipri.prisec.spring.internal.Retry;

/** A listener's filter, which may not have been subscribed to yet. Once it has, the client keeps it up. */
public final class FilterSubscription {
    private final String filter;
    private volatile @Nullable Subscription subscription;
    private volatile @Nullable RuntimeException failure;

    FilterSubscription(String filter) {
        this.filter = filter;
    }

    public String filter() {
        return filter;
    }

    /** Why the filter is refused or not yet subscribed to. */
    public Optional<Reason> refusal() {
        Subscription made = subscription;
        return made == null ? Optional.of(Retry.explain(failure).reason()) : made.refusal();
    }

    /** Does nothing if an earlier attempt has succeeded. Returns this one's failure. */
    Optional<RuntimeException> attempt(PrisecClient client, Consumer<Message> handler) {
        try {
            if (subscription == null) {
                subscription = client.subscribe(filter, handler);
            }
            return Optional.empty();
        } catch (RuntimeException e) {
            failure = e;
            return Optional.of(e);
        }
    }
}
