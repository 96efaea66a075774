package org.ubipri.prisec.gateway.coap;

import java.util.concurrent.CompletableFuture;
import org.ubipri.prisec.access.internal.TopicFilter;
import org.ubipri.prisec.coap.internal.Notification;
import org.ubipri.prisec.envelope.internal.Hint;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.coap.BridgeMeters.Traffic;

/** One listener's tap on the broker, and what waits for it. After a restart it fills before its observer is back. */
final class Feed {
    private final Bridge bridge;
    private final Backlog backlog;
    private final Runnable grew;
    private final Hints hints = new Hints();
    private final CompletableFuture<Broker.Tap> tap = new CompletableFuture<>();
    private Runnable reader = () -> {};
    private boolean closed;

    /** {@code grew} runs after each message that is added. */
    Feed(Bridge bridge, Backlog backlog, Runnable grew) {
        this.bridge = bridge;
        this.backlog = backlog;
        this.grew = grew;
    }

    /** Completes once messages flow. */
    CompletableFuture<?> open(TopicFilter filter) {
        Broker.Receiver receiver =
                (topic, payload) -> bridge.workers().handOver(payload.length, () -> receive(topic, payload));
        bridge.workers()
                .tap(
                        () -> tap.complete(bridge.broker().tap(filter, receiver)),
                        open -> {},
                        () -> tap.completeExceptionally(new IllegalStateException("the broker refused a tap")));
        return tap;
    }

    /** The observer replies once messages flow, or ends if they cannot. */
    void leadTo(Observer observer) {
        reader = observer::sendNext;
        bridge.workers().await(tap, open -> observer.reply(), observer::end);
    }

    Backlog backlog() {
        return backlog;
    }

    Hints hints() {
        return hints;
    }

    void hint(Hint hint) {
        hints.add(hint);
        if (hint.keyIds().isEmpty()) {
            backlog.offerWithheldAgain();
        }
        reader.run();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A tap that never opened needs no closing.
    void close() {
        closed = true;
        backlog.clear();
        tap.thenAccept(open -> bridge.workers().untap(open::close));
    }

    private void receive(String topic, byte[] payload) {
        if (payload.length == 0) {
            backlog.forgetRetained(topic);
        } else if (payload.length > bridge.link().limits().envelopeBytes() || !TopicFilter.isTopic(topic)) {
            bridge.meters().count(Traffic.DROPPED, payload.length);
        } else if (!closed) {
            backlog.add(new Notification(topic, payload));
            reader.run();
            grew.run();
        }
    }
}
