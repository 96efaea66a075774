package org.ubipri.prisec.cli.rest;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.ubipri.prisec.keys.spi.site.ProgressListener;

/**
 * Keeps the process alive after SIGINT or SIGTERM until the gateway has told what became of the file. To hang up instead
 * would race with the commit, and lose the credentials in the answer.
 */
final class InterruptGuard implements AutoCloseable {
    private static final int PATIENCE_SECONDS = 15;
    private static final String FINISHING = "interrupted, but the gateway has begun to commit; finishing";

    private enum Stage {
        UNSENT,
        SENT,
        COMMITTING
    }

    private final ProgressLine progress;
    private final String ifUnknown;
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile Stage stage = Stage.UNSENT;
    private volatile boolean interrupted;

    /** {@code ifUnknown} is the advice for when the gateway never tells. */
    InterruptGuard(ProgressLine progress, String ifUnknown) {
        this.progress = progress;
        this.ifUnknown = ifUnknown;
        Runtime.getRuntime().addShutdownHook(new Thread(this::onShutdown, "prisec-stop"));
    }

    /** Call it just before the file is sent. After an interrupt, the listener runs {@code cancel} at each line. */
    synchronized ProgressListener sending(Runnable cancel) {
        if (interrupted) {
            throw new CancellationException("the file was not sent");
        }
        stage = Stage.SENT;
        return (step, done, total) -> {
            if (step.equals(ProgressListener.COMMITTING)) {
                committing();
            } else if (interrupted) {
                cancel.run();
            }
            progress.reached(step, done, total);
        };
    }

    synchronized void committing() {
        if (interrupted && stage == Stage.SENT) {
            progress.say(FINISHING);
        }
        stage = Stage.COMMITTING;
    }

    boolean isInterrupted() {
        return interrupted;
    }

    /** Call it once the outcome is printed. */
    @Override
    public void close() {
        ended.complete(true);
    }

    private void onShutdown() {
        if (ended.isDone() || interrupt() == Stage.UNSENT) {
            return;
        }
        if (ended.copy().completeOnTimeout(false, PATIENCE_SECONDS, SECONDS).join() || stage == Stage.COMMITTING) {
            ended.join();
        } else {
            progress.say("the gateway has not confirmed that it stopped. " + ifUnknown);
        }
    }

    private synchronized Stage interrupt() {
        interrupted = true;
        progress.say(
                switch (stage) {
                    case UNSENT -> "interrupted; nothing was saved";
                    case SENT -> "interrupted; asking the gateway to stop";
                    case COMMITTING -> FINISHING;
                });
        return stage;
    }
}
