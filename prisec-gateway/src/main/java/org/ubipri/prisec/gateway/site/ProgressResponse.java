package org.ubipri.prisec.gateway.site;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.springframework.http.MediaType;
import org.ubipri.prisec.gateway.util.Futures;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.limits.LargeResponse;
import org.ubipri.prisec.keys.spi.site.ProgressListener;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.util.DaemonThreads;

/**
 * Answers with a line of JSON for the progress of some work, four times a second, and a last one for its result. The work
 * only notes its progress, so a slow caller never holds up a transaction. Until it begins to commit, the work stops if it is
 * cancelled or the caller hangs up.
 */
final class ProgressResponse implements ProgressListener {
    private static final long MILLIS_BETWEEN_LINES = 250;

    private final HttpServletResponse response;
    private final LargeResponse large;
    private volatile Reached latest = new Reached("waiting for the database", 0, 0);
    private volatile boolean cancelled;

    private record Reached(String step, int done, int total) {
        Resource toDocument() {
            return new Resource().with("step", step).with("done", done).with("total", total);
        }
    }

    ProgressResponse(HttpServletResponse response, LargeResponse large) {
        this.response = response;
        this.large = large;
    }

    @Override
    public synchronized void reached(String step, int done, int total) {
        if (cancelled) {
            throw new CancellationException("the caller has cancelled the work or hung up");
        }
        // Whatever reports after this, it is too late to cancel.
        if (!isCommitting()) {
            latest = new Reached(step, done, total);
        }
    }

    /** Either this or the step {@link #COMMITTING} comes first, so cancelled work is never saved. */
    synchronized void cancel() {
        cancelled = !isCommitting();
    }

    private boolean isCommitting() {
        return latest.step().equals(COMMITTING);
    }

    /** Throws what the work does, which {@code ProblemHandler} then makes the last line. */
    void follow(Function<ProgressListener, Resource> work) throws IOException {
        response.setContentType(MediaType.APPLICATION_NDJSON_VALUE);
        // Or nginx would hold the lines back.
        response.setHeader("X-Accel-Buffering", "no");
        writeProgress();
        CompletableFuture<Resource> result = CompletableFuture.supplyAsync(
                () -> work.apply(this),
                task -> DaemonThreads.named("prisec-apply").newThread(task).start());
        try {
            while (!cancelled
                    && !hasEnded(result)
                            .completeOnTimeout(false, MILLIS_BETWEEN_LINES, MILLISECONDS)
                            .join()) {
                writeProgress();
            }
            if (cancelled) {
                response.getOutputStream().write(lineOf("cancelled", new Resource()));
                // The caller need not wait for the rollback.
                response.getOutputStream().close();
                return;
            }
        } catch (IOException e) {
            cancel();
            throw e;
        } finally {
            // The call keeps its memory for as long as the work uses it.
            hasEnded(result).join();
        }
        large.write(lineOf("result", Futures.outcomeOf(result)), response);
    }

    private void writeProgress() throws IOException {
        response.getOutputStream().write(lineOf("progress", latest.toDocument()));
        response.flushBuffer();
    }

    private static CompletableFuture<Boolean> hasEnded(CompletableFuture<?> work) {
        return work.handle((result, failure) -> true);
    }

    private static byte[] lineOf(String kind, Resource document) {
        return (Json.write(Map.of(kind, document)) + "\n").getBytes(UTF_8);
    }
}
