package org.ubipri.prisec.gateway.coap;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.broker.DurableTaps;
import org.ubipri.prisec.keys.spi.link.LinkService.Listener;
import org.ubipri.prisec.spi.protocol.Hint;

/** One listener's tap on the broker, and what waits for it. It fills whether its observer is there or away. */
final class Feed {
    private static final Logger LOG = LoggerFactory.getLogger(Feed.class);
    private static final Duration BETWEEN_NOTES = Duration.ofMinutes(1);

    private final BridgeContext bridge;
    private final ObserverQueue backlog;
    private final QueueFiller filler;
    private final Hints hints = new Hints();
    private final CompletableFuture<Broker.Tap> tap = new CompletableFuture<>();
    private Listener listener;
    private @Nullable Observer observer;
    private long heardAt = System.nanoTime();
    private long notedAt = heardAt;
    private boolean mayHaveHadRights;

    private Feed(BridgeContext bridge, Listener listener, ObserverQueue backlog) {
        this.bridge = bridge;
        this.listener = listener;
        this.backlog = backlog;
        this.filler = new QueueFiller(bridge, backlog, this::wake);
    }

    static Feed open(BridgeContext bridge, Listener listener) {
        Feed feed = new Feed(bridge, listener, bridge.queues().create(listener.device()));
        bridge.workers()
                .tap(
                        () -> feed.tap.complete(feed.openTap(listener)),
                        open -> {},
                        () -> feed.tap.completeExceptionally(new IllegalStateException("a queue was not opened")));
        return feed;
    }

    /** Its messages flow again once {@link DurableTaps#connect} has been called. Any thread may call this. */
    static Feed resume(BridgeContext bridge, Queues.Found found) {
        QueueFiles.Owner owner = found.owner();
        Feed feed = new Feed(bridge, owner.listener(), found.backlog());
        long awaySeconds = Duration.between(owner.heardAt(), Instant.now()).toSeconds();
        feed.heardAt -= Duration.ofSeconds(Math.max(0, Math.min(awaySeconds, Integer.MAX_VALUE)))
                .toNanos();
        feed.notedAt = feed.heardAt;
        feed.noteRights();
        feed.tap.complete(bridge.taps().resume(owner.session(), owner.listener().filter(), feed.filler));
        return feed;
    }

    Listener listener() {
        return listener;
    }

    ObserverQueue backlog() {
        return backlog;
    }

    Hints hints() {
        return hints;
    }

    /** Null while it is away. */
    @Nullable
    Observer observer() {
        return observer;
    }

    long heardAt() {
        return heardAt;
    }

    /** The observer replies once messages flow. If they cannot, {@code failed} runs. */
    void leadTo(Observer present, Listener as, Runnable failed) {
        observer = present;
        listener = as;
        bridge.workers().await(tap, open -> present.reply(), failed);
    }

    void observerLeft() {
        observer = null;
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
            bridge.workers().untap(() -> {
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
        wake();
    }

    /** Deletes the queue first, since one that had lost its tap would miss messages unnoticed. */
    @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are dealt with.
    void delete() {
        tap.whenComplete((open, failure) -> bridge.workers().untap(() -> {
            bridge.queues().delete(backlog);
            if (open != null) {
                open.close();
            }
        }));
    }

    private Broker.Tap openTap(Listener owner) {
        DurableTaps.Tap open = null;
        try {
            backlog.files().create(backlog.state());
            open = bridge.taps().tap(owner.filter(), filler);
            backlog.files().writeOwner(owner, open.session());
            return open;
        } catch (IOException e) {
            bridge.queues().delete(backlog);
            if (open != null) {
                open.close();
            }
            throw new UncheckedIOException(e);
        }
    }

    private void wake() {
        if (observer != null) {
            observer.sendNext();
        }
    }
}
