package org.ubipri.prisec.client.internal;

import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.Subscription;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** One call of {@code subscribe}. The application's threads see it too. */
public final class Subscriber implements Subscription, Consumer<Message> {
    final TopicFilter filter;

    /** Done at the key service's first refusal, or once messages flow. */
    public final Promise<Subscription> settled = new Promise<>();

    /** Whether the key service has allowed the filter, so that only the broker's answer can be missing. */
    public volatile boolean awaitsBroker;

    private final Consumer<Message> handler;
    private final Consumer<Subscriber> remove;
    private volatile @Nullable Reason refusal;
    private volatile boolean closed;
    private volatile boolean detached;

    public Subscriber(TopicFilter filter, Consumer<Message> handler, Consumer<Subscriber> remove) {
        this.filter = filter;
        this.handler = handler;
        this.remove = remove;
    }

    /** Records a refusal, or null once allowed. Returns whether the application should be told of a change. */
    boolean settle(@Nullable Reason newRefusal) {
        boolean changed = refusal != newRefusal;
        refusal = newRefusal;
        if (newRefusal == Reason.LOGIN_REFUSED && !settled.isDone()) {
            fail(newRefusal);
            return false;
        }
        settled.complete(this);
        return changed;
    }

    public void fail(Reason reason) {
        settled.fail(new PrisecException(
                reason, "cannot subscribe to " + Text.quote(filter.toString()) + ": " + reason.explanation()));
    }

    public void timeOut(@Nullable PrisecException refusal) {
        if (refusal == null) {
            fail(Reason.UNREACHABLE);
        } else {
            settled.fail(refusal);
        }
    }

    /** For a {@code subscribe} that failed. Unlike {@link #close}, it gives up no message. */
    public void detach() {
        detached = true;
    }

    boolean isDetached() {
        return detached;
    }

    @Override
    public void accept(Message message) {
        if (!closed) {
            handler.accept(message);
        }
    }

    @Override
    public Optional<Reason> refusal() {
        return Optional.ofNullable(refusal);
    }

    @Override
    public void close() {
        closed = true;
        remove.accept(this);
    }
}
