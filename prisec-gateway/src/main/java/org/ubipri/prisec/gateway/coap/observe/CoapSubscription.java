package org.ubipri.prisec.gateway.coap.observe;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.coap.exchange.BridgeContext;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;
import org.ubipri.prisec.gateway.coap.queues.ObserverQueue;
import org.ubipri.prisec.gateway.coap.queues.ObserverQueues;
import org.ubipri.prisec.gateway.coap.queues.QueueFiles;
import org.ubipri.prisec.gateway.coap.queues.QueueFiller;
import org.ubipri.prisec.keys.spi.link.LinkService.Listener;
import org.ubipri.prisec.spi.protocol.Hint;

/**
 * A CoAP client's subscription at the broker, with its queue and its hints. It collects messages whether or not the
 * client is observing.
 */
final class CoapSubscription {
    private static final Logger LOG = LoggerFactory.getLogger(CoapSubscription.class);
    private static final Duration BETWEEN_NOTES = Duration.ofMinutes(1);

    private final BridgeContext bridge;
    private final ObserverQueues queues;
    private final ObserverQueue backlog;
    private final QueueFiller filler;
    private final PendingHints hints = new PendingHints();
    private final CompletableFuture<Broker.Subscription> atBroker = new CompletableFuture<>();
    private Listener listener;
    private Runnable onChange = () -> {};
    private long heardAt = System.nanoTime();
    private long notedAt = heardAt;
    private boolean mayHaveHadRights;

    private CoapSubscription(BridgeContext bridge, ObserverQueues queues, Listener listener, ObserverQueue backlog) {
        this.bridge = bridge;
        this.queues = queues;
        this.listener = listener;
        this.backlog = backlog;
        this.filler = new QueueFiller(bridge, queues, backlog, () -> onChange.run());
    }

    static CoapSubscription open(BridgeContext bridge, ObserverQueues queues, Listener listener) {
        CoapSubscription subscription =
                new CoapSubscription(bridge, queues, listener, queues.create(listener.device()));
        bridge.workers()
                .subscribe(
                        () -> subscription.atBroker.complete(subscription.subscribeAtBroker(listener)),
                        open -> {},
                        () -> subscription.atBroker.completeExceptionally(
                                new IllegalStateException("a queue was not opened")));
        return subscription;
    }

    /**
     * Its messages flow again once {@link Broker.DurableSubscriptions#connect} has been called. Any thread may call
     * this.
     */
    static CoapSubscription resume(BridgeContext bridge, ObserverQueues queues, ObserverQueues.Found found) {
        QueueFiles.Owner owner = found.owner();
        CoapSubscription subscription = new CoapSubscription(bridge, queues, owner.listener(), found.backlog());
        long awaySeconds = Duration.between(owner.heardAt(), Instant.now()).toSeconds();
        subscription.heardAt -= Duration.ofSeconds(Math.max(0, Math.min(awaySeconds, Integer.MAX_VALUE)))
                .toNanos();
        subscription.notedAt = subscription.heardAt;
        subscription.noteRights();
        subscription.atBroker.complete(
                bridge.subscriptions().resume(owner.session(), owner.listener().filter(), subscription.filler));
        return subscription;
    }

    Listener listener() {
        return listener;
    }

    ObserverQueue backlog() {
        return backlog;
    }

    PendingHints hints() {
        return hints;
    }

    long heardAt() {
        return heardAt;
    }

    /** Until {@link #detach}, {@code changed} runs whenever there may be more to send. */
    void attach(Listener as, Runnable changed) {
        listener = as;
        onChange = changed;
    }

    void detach() {
        onChange = () -> {};
    }

    /** Runs {@code flowing} once the broker's messages flow, or {@code failed} if they cannot. */
    void whenSubscribed(Runnable flowing, Runnable failed) {
        bridge.workers().await(atBroker, open -> flowing.run(), failed);
    }

    /** Its device may read under the filter, or may have been able to. */
    void noteRights() {
        mayHaveHadRights = true;
    }

    /** Whether nothing in it is worth keeping for an observer that is away. */
    boolean wasAlwaysRefused() {
        return !mayHaveHadRights;
    }

    void heard() {
        heardAt = System.nanoTime();
        if (CoapLimits.hasPassed(BETWEEN_NOTES, notedAt)) {
            notedAt = heardAt;
            bridge.workers().inBackground(() -> {
                try {
                    backlog.files().noteHeard();
                } catch (IOException e) {
                    LOG.debug("A queue keeps its earlier time, which counts only after a restart", e);
                }
            });
        }
    }

    void hint(Hint hint) {
        hints.add(hint);
        if (hint.keyIds().isEmpty()) {
            noteRights();
            backlog.offerWithheldAgain();
        }
        onChange.run();
    }

    /** Deletes the queue first, since one that had lost its subscription at the broker would miss messages unnoticed. */
    @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are dealt with.
    void delete() {
        atBroker.whenComplete((open, failure) -> bridge.workers().inBackground(() -> {
            queues.delete(backlog);
            if (open != null) {
                open.close();
            }
        }));
    }

    private Broker.Subscription subscribeAtBroker(Listener owner) {
        Broker.DurableSubscription open = null;
        try {
            backlog.files().create(backlog.state());
            open = bridge.subscriptions().subscribe(owner.filter(), filler);
            backlog.files().writeOwner(owner, open.session());
            return open;
        } catch (IOException e) {
            queues.delete(backlog);
            if (open != null) {
                open.close();
            }
            throw new UncheckedIOException(e);
        }
    }
}
