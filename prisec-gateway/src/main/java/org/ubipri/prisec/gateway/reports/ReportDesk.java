package org.ubipri.prisec.gateway.reports;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.internal.LinkTopics;
import org.ubipri.prisec.envelope.internal.RequestHeader;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.internal.Daemons;
import org.ubipri.prisec.keys.internal.KeyService;
import org.ubipri.prisec.keys.internal.LinkService.Answer;
import org.ubipri.prisec.keys.internal.Reports;
import org.ubipri.prisec.keys.internal.Reports.Arrival;
import org.ubipri.prisec.keys.internal.Reports.Publication;
import org.ubipri.prisec.keys.internal.Reports.Taken;
import org.ubipri.prisec.keys.internal.Shares;

/**
 * Publishes reports. One thread takes them in their order of arrival, since one that was overtaken would count as a
 * replay; those that wait together share a commit. Thread-safe, and no call blocks.
 */
public final class ReportDesk implements AutoCloseable {
    private static final int MOST_WAITING = 8192;

    /** The places that frames from links may take. The rest are left for network servers. */
    private static final int MOST_FROM_LINKS = 6144;

    private static final int MOST_PER_SENDER = 2048;

    /** Also the most in one transaction, which key requests wait for. */
    private static final int MOST_PUBLISHING = 256;

    private static final long BROKER_SECONDS = 25;
    private static final long CLOSE_SECONDS = 5;

    /** For parts that are made before the broker is up. */
    public interface Source {
        ReportDesk get();
    }

    private record Waiting(Arrival arrival, CompletableFuture<Result> result) {}

    private record Result(Taken taken, @Nullable PrisecException refusal) {}

    private record Attempt(Taken taken, boolean confirmed, CompletableFuture<Result> result) {
        RequestHeader report() {
            return taken.publication().report();
        }
    }

    private final Reports reports;
    private final Broker broker;
    private final BlockingQueue<Waiting> waiting = new LinkedBlockingQueue<>(MOST_WAITING);
    private final Shares fromLinks = new Shares(MOST_FROM_LINKS, MOST_PER_SENDER);
    private final BlockingQueue<Attempt> attempts = new LinkedBlockingQueue<>();
    private final Set<RequestHeader> publishing = new HashSet<>();

    /** One queued task is enough, since each finds all the work that there is. */
    private final ExecutorService thread = new ThreadPoolExecutor(
            1,
            1,
            0,
            SECONDS,
            new LinkedBlockingQueue<>(1),
            Daemons.named("prisec-reports"),
            new ThreadPoolExecutor.DiscardPolicy());

    public ReportDesk(KeyService service, Broker broker) {
        this.reports = new Reports(service);
        this.broker = broker;
    }

    /** Completes once the broker has the report. A refusal is a {@link PrisecException}. */
    public CompletableFuture<Publication> publish(byte[] frame) {
        return submit(new Arrival(frame, false)).thenApply(result -> {
            if (result.refusal() != null) {
                throw result.refusal();
            }
            return result.taken().publication();
        });
    }

    /**
     * For any frame from a link. Gives the reply to a report; nothing for a replay or another request. It fails if the
     * report could not be published.
     *
     * @param sender its topic or address, which gets only a share of the queue
     */
    public CompletableFuture<Optional<Answer>> offer(Object sender, byte[] frame) {
        if (!reports.mayBeReport(frame)) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        if (!fromLinks.tryTake(sender, frame.length)) {
            return CompletableFuture.failedFuture(notPublished("too many reports are waiting"));
        }
        return submit(new Arrival(frame, true))
                .whenComplete((result, failure) -> fromLinks.giveBack(sender, frame.length))
                .thenApply(result -> result.taken()
                        .reply(
                                result.refusal() == null
                                        ? null
                                        : result.refusal().reason()));
    }

    /** As {@link #offer}, with the reply on the device's topic. */
    @SuppressWarnings("FutureReturnValueIgnored") // A sender that gets no reply may send the frame again.
    public void offerFromMqtt(String topic, byte[] frame) {
        offer(topic, frame)
                .thenAccept(answer ->
                        answer.ifPresent(to -> broker.publish(LinkTopics.down(to.device()), to.reply(), false)));
    }

    /** Lets the transaction in hand finish: an interrupt could close the store's file under it. */
    @Override
    public void close() {
        thread.shutdown();
        try {
            thread.awaitTermination(CLOSE_SECONDS, SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private CompletableFuture<Result> submit(Arrival arrival) {
        CompletableFuture<Result> result = new CompletableFuture<>();
        if (thread.isShutdown() || !waiting.offer(new Waiting(arrival, result))) {
            return CompletableFuture.failedFuture(notPublished("too many reports are waiting"));
        }
        thread.execute(this::work);
        return result;
    }

    private void work() {
        while (!thread.isShutdown()
                && (!attempts.isEmpty() || (!waiting.isEmpty() && publishing.size() < MOST_PUBLISHING))) {
            finishAttempts();
            takeWaiting();
        }
    }

    private void takeWaiting() {
        List<Waiting> batch = new ArrayList<>();
        if (waiting.drainTo(batch, MOST_PUBLISHING - publishing.size()) == 0) {
            return;
        }
        try {
            List<Taken> taken =
                    reports.take(batch.stream().map(Waiting::arrival).toList());
            for (int i = 0; i < batch.size(); i++) {
                attempt(taken.get(i), batch.get(i).result());
            }
        } catch (RuntimeException e) {
            batch.forEach(each -> each.result().completeExceptionally(e));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are passed on.
    private void attempt(Taken taken, CompletableFuture<Result> result) {
        Publication publication;
        try {
            publication = taken.publication();
        } catch (PrisecException refusal) {
            result.complete(new Result(taken, refusal));
            return;
        }
        if (!publishing.add(publication.report())) {
            result.complete(new Result(taken, new PrisecException(Reason.DUPLICATE, "the report is being published")));
            return;
        }
        broker.publish(publication.topic(), publication.envelope(), false)
                .orTimeout(BROKER_SECONDS, SECONDS)
                .whenComplete((done, failure) -> {
                    attempts.add(new Attempt(taken, failure == null, result));
                    thread.execute(this::work);
                });
    }

    /** A sender hears of success only when a replay would be refused, after a crash too. */
    private void finishAttempts() {
        List<Attempt> ended = new ArrayList<>();
        attempts.drainTo(ended);
        ended.forEach(attempt -> publishing.remove(attempt.report()));
        List<Attempt> confirmed = ended.stream().filter(Attempt::confirmed).toList();
        try {
            if (!confirmed.isEmpty()) {
                reports.published(confirmed.stream().map(Attempt::report).toList());
            }
            confirmed.forEach(attempt -> attempt.result().complete(new Result(attempt.taken(), null)));
        } catch (RuntimeException e) {
            confirmed.forEach(attempt -> attempt.result().completeExceptionally(e));
        }
        ended.stream()
                .filter(attempt -> !attempt.confirmed())
                .forEach(attempt ->
                        attempt.result().completeExceptionally(notPublished("the broker did not confirm the report")));
    }

    private static PrisecException notPublished(String why) {
        return new PrisecException(Reason.UNREACHABLE, why + "; send the same frame again");
    }
}
