package org.ubipri.prisec.spring.internal.listener;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.spring.internal.Measurements;
import org.ubipri.prisec.spring.internal.Retry;

/**
 * Runs the listeners between the application's start and its stop. They stop in the first phase of a shutdown, and the
 * client is closed only with the beans, so whatever is still running can publish.
 */
public final class ListenerContainer implements SmartLifecycle, DisposableBean {
    private final PrisecClient client;
    private final ListenerScan scan;
    private final ListenerArguments arguments;
    private final ApplicationEventPublisher events;
    private final Measurements measurements;
    private final Duration patience;
    private final DeliveryGate gate = new DeliveryGate();
    private final CompletableFuture<Boolean> destroyed = new CompletableFuture<>();

    private volatile List<FilterSubscription> subscriptions = List.of();
    private volatile @Nullable Retry subscribing;

    /** {@code patience} is how long the start waits for the subscriptions. */
    public ListenerContainer(
            PrisecClient client,
            ListenerScan scan,
            ListenerArguments arguments,
            ApplicationEventPublisher events,
            Measurements measurements,
            Duration patience) {
        this.client = client;
        this.scan = scan;
        this.arguments = arguments;
        this.events = events;
        this.measurements = measurements;
        this.patience = patience;
    }

    /** Empty before the first start. */
    public List<FilterSubscription> subscriptions() {
        return subscriptions;
    }

    @Override
    public void start() {
        if (subscribing != null) {
            gate.open();
            return;
        }
        List<ListenerMethod> listeners = scan.listeners(arguments);
        subscriptions = listeners.stream()
                .flatMap(listener -> listener.filters.stream())
                .distinct()
                .map(filter -> new FilterSubscription(filter.toString()))
                .toList();
        ListenerDispatcher dispatcher = new ListenerDispatcher(listeners, gate, events, measurements);
        Retry retry = new Retry("subscribe", () -> subscribeAll(dispatcher));
        subscribing = retry;
        gate.open();
        retry.start(patience);
        if (!listeners.isEmpty()) {
            keepJvmRunning();
        }
    }

    @Override
    public boolean isRunning() {
        return gate.isOpen();
    }

    @Override
    public void stop() {
        gate.close(() -> {});
    }

    @Override
    public void stop(Runnable stopped) {
        gate.close(stopped);
    }

    @Override
    public void destroy() {
        Retry retry = subscribing;
        if (retry != null) {
            retry.cancel();
        }
        gate.end();
        destroyed.complete(true);
    }

    /** One filter's failure does not hold up the others. */
    private void subscribeAll(Consumer<Message> handler) {
        List<RuntimeException> failures = new ArrayList<>();
        subscriptions.forEach(each -> each.attempt(client, handler).ifPresent(failures::add));
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    /** The client's threads are daemons, so an application without a web server would end as soon as it had started. */
    private void keepJvmRunning() {
        Thread waiting = new Thread(destroyed::join, "prisec-listeners");
        waiting.setDaemon(false);
        waiting.start();
    }
}
