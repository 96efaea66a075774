package org.ubipri.prisec.gateway.reports;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.custody.ReportIntake;
import org.ubipri.prisec.keys.spi.custody.ReportIntake.Arrival;
import org.ubipri.prisec.keys.spi.custody.ReportIntake.Taken;
import org.ubipri.prisec.keys.spi.link.FairShares;
import org.ubipri.prisec.keys.spi.link.LinkService.Answer;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.util.DaemonThreads;

/**
 * Stores reports, and has them published. One thread takes them in their order of arrival, since one that was overtaken would count as a
 * replay; those that wait together share a commit. Thread-safe, and no call blocks.
 */
public final class ReportService implements AutoCloseable {
    private static final int MOST_WAITING = 8192;

    /** The places that frames from links may take. The rest are left for network servers. */
    private static final int MOST_FROM_LINKS = 6144;

    private static final int MOST_PER_SENDER = 2048;

    private static final long CHECK_MILLIS = 500;
    private static final long CLOSE_SECONDS = 5;

    /** For parts that are made before the broker is up. */
    public interface Source {
        ReportService get();
    }

    /** A report that is stored. If it is not {@code published} yet, it will be without its sender's help. */
    record Receipt(String device, String topic, boolean published) {}

    /** {@code taken} runs on this service's thread. */
    private record Waiting(Arrival arrival, CompletableFuture<Taken> taken) {}

    private final ReportIntake reports;
    private final Broker broker;
    private final BlockingQueue<Waiting> waiting = new LinkedBlockingQueue<>(MOST_WAITING);
    private final FairShares fromLinks = new FairShares(MOST_FROM_LINKS, MOST_PER_SENDER);
    private final ReportPublisher publisher;

    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("prisec-reports-timer"));
    private volatile boolean started;

    /** Begins to tell reports from other requests, so that no network thread does. {@link #fromLinks} bounds its queue. */
    private final ExecutorService sorter =
            Executors.newSingleThreadExecutor(DaemonThreads.named("prisec-reports-sorter"));

    /** Completes once every frame that has come from a link is in the queue, or known to be no report. */
    private CompletableFuture<Void> sorted = CompletableFuture.completedFuture(null);

    /** One queued task is enough, since each finds all the work that there is. */
    private final ExecutorService thread = new ThreadPoolExecutor(
            1,
            1,
            0,
            SECONDS,
            new LinkedBlockingQueue<>(1),
            DaemonThreads.named("prisec-reports"),
            new ThreadPoolExecutor.DiscardPolicy());

    public ReportService(KeyService service, Broker broker) {
        this.reports = service.newReportIntake();
        this.broker = broker;
        this.publisher = new ReportPublisher(service.newReportQueue(), broker, this::wake);
    }

    /** Call it once readers can connect. From then on, it publishes what is stored, whoever stored it. */
    @SuppressWarnings("FutureReturnValueIgnored") // It runs until the timer is shut down.
    public void start() {
        started = true;
        timer.scheduleWithFixedDelay(this::wake, 0, CHECK_MILLIS, MILLISECONDS);
    }

    /** Completes once the report is stored and, if the broker is prompt, published. A refusal is a {@link PrisecException}. */
    CompletableFuture<Receipt> accept(byte[] frame) {
        CompletableFuture<Taken> taken = new CompletableFuture<>();
        // Chained before it is submitted, so that this runs on this service's thread.
        CompletableFuture<Receipt> receipt = taken.thenApply(Taken::publication)
                .thenCompose(stored -> publisher
                        .isPublishedSoon(stored.report())
                        .thenApply(published -> new Receipt(stored.device(), stored.topic(), published)));
        submit(new Waiting(new Arrival(frame, false), taken));
        return receipt;
    }

    /**
     * For any frame from a link. Gives the reply to a report; nothing for a replay or another request. It fails if the
     * report could not be stored.
     *
     * @param sender its topic or address, which gets only a share of the queue
     */
    public CompletableFuture<Optional<Answer>> offer(Object sender, byte[] frame) {
        if (!reports.mayBeReport(frame)) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        if (!fromLinks.tryTake(sender, frame.length)) {
            return CompletableFuture.failedFuture(tooMany());
        }
        CompletableFuture<Taken> taken = new CompletableFuture<>();
        return isReport(frame, () -> submit(new Waiting(new Arrival(frame, true), taken)))
                .thenCompose(isReport -> isReport
                        ? taken.thenApply(Taken::reply)
                        : CompletableFuture.completedFuture(Optional.<Answer>empty()))
                .whenComplete((result, failure) -> fromLinks.giveBack(sender, frame.length));
    }

    /** Other requests stay out of the queue, which waits for long transactions. Reports join it in their order of arrival. */
    private CompletableFuture<Boolean> isReport(byte[] frame, Runnable enqueue) {
        CompletableFuture<Supplier<Boolean>> ended = new CompletableFuture<>();
        CompletableFuture<Boolean> isReport = ended.thenApply(Supplier::get);
        synchronized (this) {
            sorted = sorted.thenAcceptBoth(isReport.exceptionally(failure -> false), (earlier, report) -> {
                if (report) {
                    enqueue.run();
                }
            });
        }
        Callback<Boolean> callback = ended::complete;
        callback.failIfThrown(
                () -> sorter.execute(() -> callback.failIfThrown(() -> reports.isReport(frame, callback))));
        return isReport;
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
        timer.shutdown();
        sorter.shutdown();
        thread.shutdown();
        try {
            thread.awaitTermination(CLOSE_SECONDS, SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void submit(Waiting report) {
        if (thread.isShutdown() || !waiting.offer(report)) {
            report.taken().completeExceptionally(tooMany());
        }
        wake();
    }

    private void wake() {
        thread.execute(this::work);
    }

    private void work() {
        if (started) {
            publisher.readersAreAdmitted();
        }
        do {
            storeWaiting();
            publisher.step();
        } while (!thread.isShutdown() && !waiting.isEmpty());
    }

    private void storeWaiting() {
        List<Waiting> batch = new ArrayList<>();
        if (waiting.drainTo(batch, ReportPublisher.BATCH) == 0) {
            return;
        }
        try {
            List<Taken> taken =
                    reports.take(batch.stream().map(Waiting::arrival).toList());
            for (int i = 0; i < batch.size(); i++) {
                batch.get(i).taken().complete(taken.get(i));
            }
        } catch (RuntimeException e) {
            batch.forEach(each -> each.taken().completeExceptionally(e));
        }
    }

    private static PrisecException tooMany() {
        return new PrisecException(Reason.UNREACHABLE, "too many reports are waiting; send the same frame again");
    }
}
