package org.ubipri.prisec.client.internal;

import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.spi.text.Text;

/** Calls the application's code in order, away from the protocol's thread, and survives whatever it does. */
public final class HandlerDispatcher {

    private final Executor executor;
    private final ClientOptions options;
    private final Queue<Rejection> gaps = new ConcurrentLinkedQueue<>();

    HandlerDispatcher(Executor executor, ClientOptions options) {
        this.executor = executor;
        this.options = options;
    }

    /**
     * Earlier handlers may have taken long, so the message is checked again before each. If {@code currentHandlers} gives no
     * handlers, it stays unacknowledged.
     */
    void deliver(Message message, Supplier<List<Consumer<Message>>> currentHandlers, Runnable done) {
        executor.execute(() -> {
            List<Consumer<Message>> handlers = currentHandlers.get();
            if (handlers.isEmpty()) {
                return;
            }
            try {
                for (Consumer<Message> handler : handlers) {
                    Optional<Reason> refusal = OpenedMessage.validityOf(message).refusal();
                    if (refusal.isPresent()) {
                        report(RejectionEvent.message(message.topic(), refusal.get()));
                        break;
                    }
                    handle(message, handler);
                }
                done.run();
            } catch (ValidityCheck.Undecided closed) {
                // It stays unacknowledged, so that a persistent session gets it again.
            }
        });
    }

    void reject(Rejection rejection, Runnable done) {
        executor.execute(() -> {
            report(rejection);
            done.run();
        });
    }

    public void reportGap(Rejection gap) {
        gaps.add(gap);
        executor.execute(this::reportNextGap);
    }

    /** For a client that has closed. Unlike a message, a gap does not come again in the next run. */
    public void reportRemainingGaps() {
        while (!gaps.isEmpty()) {
            reportNextGap();
        }
    }

    private void reportNextGap() {
        Rejection gap = gaps.poll();
        if (gap != null) {
            report(gap);
        }
    }

    /** Acknowledges a message that no handler gets. It uses the executor, because MQTT wants acknowledgements in order. */
    void skip(Runnable done) {
        executor.execute(done);
    }

    /** Calls the rejection listener on the caller's thread. */
    public void report(Rejection rejection) {
        Callbacks.runLogged(() -> options.rejections().accept(rejection));
    }

    /** Kotlin and other languages throw checked exceptions from any handler. */
    private void handle(Message message, Consumer<Message> handler) {
        try {
            handler.accept(message);
        } catch (ValidityCheck.Undecided closed) {
            throw closed;
        } catch (Exception | Error e) {
            Callbacks.log(
                    e, " in the handler of a message from " + message.writer() + " on " + Text.quote(message.topic()));
            Callbacks.runLogged(() -> options.handlerFailures().accept(message, e));
        }
    }
}
