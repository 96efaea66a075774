package org.ubipri.prisec.gateway.reports;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.keys.spi.custody.ReportQueue;
import org.ubipri.prisec.keys.spi.custody.ReportQueue.Batch;
import org.ubipri.prisec.keys.spi.custody.ReportQueue.Publication;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** Moves the stored reports to the broker, a batch at a time. It runs on the thread of {@link ReportService}. */
final class ReportPublisher {
    private static final Logger LOG = LoggerFactory.getLogger(ReportPublisher.class);

    /** The most in one transaction, which key requests wait for. */
    static final int BATCH = 256;

    private static final long BROKER_SECONDS = 25;

    /** Less than the five seconds that The Things Stack waits for an answer. */
    private static final Duration SENDER_WAITS = Duration.ofSeconds(4);

    /** A client reconnects within two seconds, and a broker that has lost its session keeps nothing for it until then. */
    private static final Duration READERS_RETURN = Duration.ofSeconds(3);

    private static final Duration BETWEEN_WARNINGS = Duration.ofMinutes(1);

    private record Attempt(Batch batch, long began, Set<RequestHeader> confirmed, CompletableFuture<?> ended) {}

    private final ReportQueue queue;
    private final Broker broker;
    private final Runnable wake;
    private final Map<RequestHeader, CompletableFuture<Boolean>> senders = new HashMap<>();
    private @Nullable Attempt attempt;
    private boolean held;
    private long downAt = System.nanoTime() - READERS_RETURN.toNanos();
    private long warnedAt = System.nanoTime() - BETWEEN_WARNINGS.toNanos();

    /** {@code wake} has {@link #step} called soon, and may be called from any thread. */
    ReportPublisher(ReportQueue queue, Broker broker, Runnable wake) {
        this.queue = queue;
        this.broker = broker;
        this.wake = wake;
        this.held = queue.hasReports();
    }

    /** What was stored before the start waits until readers can connect. */
    void readersAreAdmitted() {
        if (held) {
            held = false;
            downAt = System.nanoTime();
        }
    }

    /** For a report that has just been stored: whether the broker takes it without delay. */
    CompletableFuture<Boolean> isPublishedSoon(RequestHeader report) {
        if (!mayPublish() || (attempt != null && hasPassed(SENDER_WAITS, attempt.began()))) {
            return CompletableFuture.completedFuture(false);
        }
        CompletableFuture<Boolean> published = new CompletableFuture<>();
        senders.put(report, published);
        return published.completeOnTimeout(false, SENDER_WAITS.toSeconds(), SECONDS);
    }

    /** Does what can be done without waiting. Call it at least once a second. */
    void step() {
        boolean mayPublish = mayPublish();
        try {
            if (attempt != null && attempt.ended().isDone()) {
                finish(attempt);
                attempt = null;
            }
            if (attempt == null && mayPublish) {
                begin(queue.next(BATCH));
            }
        } catch (RuntimeException e) {
            LOG.debug("The stored reports could not be reached", e);
        }
        if (attempt == null) {
            senders.values().forEach(published -> published.complete(false));
            senders.clear();
        }
    }

    private boolean mayPublish() {
        if (!broker.isUp()) {
            downAt = System.nanoTime();
        }
        return !held && hasPassed(READERS_RETURN, downAt);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The next step looks at the outcome.
    private void begin(Batch batch) {
        if (batch.isEmpty()) {
            return;
        }
        Set<RequestHeader> confirmed = ConcurrentHashMap.newKeySet();
        CompletableFuture<?> ended = CompletableFuture.allOf(batch.byNode().stream()
                .map(node -> publishInOrder(node, confirmed))
                .toArray(CompletableFuture<?>[]::new));
        attempt = new Attempt(batch, System.nanoTime(), confirmed, ended);
        ended.whenComplete((done, failure) -> wake.run());

        // The senders of all others are behind a backlog, and waiting would only tie up their connections.
        Map<RequestHeader, CompletableFuture<Boolean>> others = new HashMap<>(senders);
        batch.byNode().forEach(node -> node.forEach(publication -> others.remove(publication.report())));
        others.values().forEach(published -> published.complete(false));
        senders.keySet().removeAll(others.keySet());
    }

    /** One at a time, so that none overtakes one that fails. */
    private CompletableFuture<Void> publishInOrder(List<Publication> node, Set<RequestHeader> confirmed) {
        CompletableFuture<Void> done = CompletableFuture.completedFuture(null);
        for (Publication next : node) {
            done = done.thenCompose(earlier ->
                            broker.publish(next.topic(), next.envelope(), false).orTimeout(BROKER_SECONDS, SECONDS))
                    .thenRun(() -> confirmed.add(next.report()));
        }
        return done;
    }

    private void finish(Attempt ended) {
        queue.finish(ended.batch(), ended.confirmed());
        for (List<Publication> node : ended.batch().byNode()) {
            for (Publication publication : node) {
                boolean confirmed = ended.confirmed().contains(publication.report());
                CompletableFuture<Boolean> published = senders.remove(publication.report());
                if (published != null) {
                    published.complete(confirmed);
                }
                if (!confirmed && hasPassed(BETWEEN_WARNINGS, warnedAt)) {
                    warnedAt = System.nanoTime();
                    LOG.warn("The broker did not take a report on {}; it is kept and tried again", publication.topic());
                }
            }
        }
    }

    private static boolean hasPassed(Duration time, long sinceNanos) {
        return System.nanoTime() - sinceNanos >= time.toNanos();
    }
}
