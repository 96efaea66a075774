package org.ubipri.prisec.client.internal;

import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Logger;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.spi.text.Text;

/** Calls the application's code in order, away from the protocol's thread, and survives whatever it does. */
public final class Application {
    private static final Logger LOG = Logger.getLogger(PrisecClient.class.getName());

    private final Executor executor;
    private final ClientOptions options;
    private final Queue<Rejection> gaps = new ConcurrentLinkedQueue<>();

    Application(Executor executor, ClientOptions options) {
        this.executor = executor;
        this.options = options;
    }

    /**
     * Earlier handlers may have taken long, so the message is checked again before each. If {@code inTurn} gives no
     * handlers, it stays unacknowledged.
     */
    void deliver(Message message, Supplier<List<Consumer<Message>>> inTurn, Runnable done) {
        executor.execute(() -> {
            List<Consumer<Message>> handlers = inTurn.get();
            if (handlers.isEmpty()) {
                return;
            }
            try {
                for (Consumer<Message> handler : handlers) {
                    Optional<Reason> refusal = Validity.of(message).refusal();
                    if (refusal.isPresent()) {
                        tell(Rejected.message(message.topic(), refusal.get()));
                        break;
                    }
                    handle(message, handler);
                }
                done.run();
            } catch (Validity.Undecided closed) {
                // It stays unacknowledged, so that a persistent session gets it again.
            }
        });
    }

    void reject(Rejection rejection, Runnable done) {
        executor.execute(() -> {
            tell(rejection);
            done.run();
        });
    }

    public void reportGap(Rejection gap) {
        gaps.add(gap);
        executor.execute(this::tellNextGap);
    }

    /** For a client that has closed. Unlike a message, a gap does not come again in the next run. */
    public void tellGaps() {
        while (!gaps.isEmpty()) {
            tellNextGap();
        }
    }

    private void tellNextGap() {
        Rejection gap = gaps.poll();
        if (gap != null) {
            tell(gap);
        }
    }

    /** Through the same line, because MQTT wants acknowledgements in order. */
    void skip(Runnable done) {
        executor.execute(done);
    }

    /** On the caller's thread. */
    public void tell(Rejection rejection) {
        guarded(() -> options.rejections().accept(rejection));
    }

    static void guarded(Runnable code) {
        try {
            code.run();
        } catch (RuntimeException | Error e) {
            log(e, "");
        }
    }

    /** Kotlin and other languages throw checked exceptions from any handler. */
    private void handle(Message message, Consumer<Message> handler) {
        try {
            handler.accept(message);
        } catch (Validity.Undecided closed) {
            throw closed;
        } catch (Exception | Error e) {
            log(e, " in the handler of a message from " + message.writer() + " on " + Text.quote(message.topic()));
            guarded(() -> options.handlerFailures().accept(message, e));
        }
    }

    /** The exception's message is left out: parsers like to quote their input, which here is a payload. */
    private static void log(Throwable failure, String where) {
        StringBuilder trace = new StringBuilder(
                "the client goes on after " + failure.getClass().getName() + where);
        for (StackTraceElement frame : failure.getStackTrace()) {
            trace.append("\n\tat ").append(frame);
        }
        LOG.warning(trace.toString());
    }
}
