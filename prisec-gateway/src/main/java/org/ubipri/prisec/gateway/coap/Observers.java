package org.ubipri.prisec.gateway.coap;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.SERVICE_UNAVAILABLE;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.TOO_MANY_REQUESTS;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.UNAUTHORIZED;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.ubipri.prisec.envelope.internal.BadFrameException;
import org.ubipri.prisec.envelope.internal.Hint;
import org.ubipri.prisec.keys.internal.LinkService;
import org.ubipri.prisec.keys.internal.LinkService.Listener;

/** Every observer, with its tap on the broker. The watcher's methods and {@link #count} are thread-safe. */
final class Observers implements LinkService.Watcher {
    /** At a device's limit, an observer that has been silent this long gives way: most likely its run has ended. */
    private static final Duration GIVES_WAY_AFTER = Duration.ofSeconds(30);

    private static final Duration LOGOUT_MEMORY = Duration.ofMinutes(10);

    private static final long MOST_FREED_AHEAD = 512 << 10;

    private final Bridge bridge;
    private final Map<String, Map<Listener, Observer>> byDevice = new HashMap<>();
    private final Map<Address, Observer> byAddress = new HashMap<>();
    private final Map<Listener, Feed> awaited = new HashMap<>();
    private final Map<String, Long> loggedOutAt = new HashMap<>();
    private final AtomicInteger count = new AtomicInteger();
    private final QueueMemory queued = new QueueMemory();
    private boolean closed;

    Observers(Bridge bridge) {
        this.bridge = bridge;
    }

    int count() {
        return count.get();
    }

    /** Keeps messages for the listeners of before a restart. Completes once each has its tap, or cannot have one. */
    CompletableFuture<Void> await(List<Listener> listeners) {
        CompletableFuture<?>[] opening = listeners.stream().map(this::await).toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(opening).exceptionally(failure -> null);
    }

    void stopAwaiting(Predicate<Listener> whom) {
        awaited.keySet().stream()
                .filter(whom)
                .toList()
                .forEach(listener -> requireNonNull(awaited.remove(listener)).close());
    }

    /** {@code askedAt} is when the key service was asked, because the credentials may have ended since. */
    void admit(Call call, Listen listen, long askedAt) {
        LinkService.Registration registration = listen.registration();
        Listener key = new Listener(registration.device(), registration.run(), registration.filter());
        bridge.known().note(call.peer(), key.device());
        Observer known = byDevice.getOrDefault(key.device(), Map.of()).get(key);
        Long logout = loggedOutAt.get(key.device());
        if (closed || (logout != null && logout - askedAt >= 0) || (known != null && known.isPast(listen))) {
            call.unavailable();
        } else if (known == null && !makeRoomFor(key.device())) {
            call.answer(TOO_MANY_REQUESTS);
        } else {
            Observer observer = known == null ? open(key, call) : known;
            byAddress.remove(observer.address(), observer);
            // A token stands for one observation, so whatever else had it is over.
            cancel(Address.of(call));
            byAddress.put(Address.of(call), observer);
            observer.listen(call, listen);
        }
    }

    void cancel(Address address) {
        Observer observer = byAddress.get(address);
        if (observer != null) {
            observer.end();
        }
    }

    @Override
    public void hint(String device, byte[] frame) {
        try {
            Hint hint = Hint.parse(frame);
            bridge.node().execute(() -> {
                of(device).forEach(observer -> observer.feed().hint(hint));
                awaited.forEach((listener, feed) -> {
                    if (listener.device().equals(device)) {
                        feed.hint(hint);
                    }
                });
            });
        } catch (BadFrameException e) {
            throw new IllegalArgumentException("the key service sent a malformed hint", e);
        }
    }

    @Override
    public void loggedOut(String device) {
        long now = System.nanoTime();
        bridge.node().execute(() -> {
            loggedOutAt.put(device, now);
            stopAwaiting(listener -> listener.device().equals(device));
            of(device).forEach(observer -> observer.endWith(UNAUTHORIZED));
        });
    }

    void sweep() {
        loggedOutAt.values().removeIf(at -> Limits.hasPassed(LOGOUT_MEMORY, at));
        all().forEach(Observer::sweep);
    }

    void close() {
        closed = true;
        stopAwaiting(anyone -> true);
        all().forEach(Observer::end);
    }

    private CompletableFuture<?> await(Listener listener) {
        Feed feed = newFeed();
        awaited.put(listener, feed);
        CompletableFuture<?> opening = feed.open(listener.filter());
        bridge.workers().await(opening, open -> {}, () -> stopAwaiting(listener::equals));
        return opening;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The feed tells its observer.
    private Observer open(Listener key, Call call) {
        Feed feed = awaited.remove(key);
        if (feed == null) {
            feed = newFeed();
            feed.open(key.filter());
        }
        Observer observer = new Observer(key, Route.of(bridge.node(), call), bridge, feed, this::forget);
        byDevice.computeIfAbsent(key.device(), device -> new HashMap<>()).put(key, observer);
        count.incrementAndGet();
        feed.leadTo(observer);
        return observer;
    }

    private Feed newFeed() {
        Backlog backlog = new Backlog(bridge.limits().queuedPerObserver(), bridge.meters(), queued);
        return new Feed(bridge, backlog, this::shed);
    }

    /** The observers that are furthest behind pay. Freeing a little more than needed keeps the searches rare. */
    private void shed() {
        long limit = bridge.limits().queuedBytes();
        while (queued.bytes() > limit) {
            Optional<Backlog> longest = Stream.concat(all().stream().map(Observer::feed), awaited.values().stream())
                    .map(Feed::backlog)
                    .filter(backlog -> !backlog.isEmpty())
                    .max(comparingLong(Backlog::bytes));
            if (longest.isEmpty()) {
                return;
            }
            while (queued.bytes() > limit - Math.min(limit / 16, MOST_FREED_AHEAD)
                    && !longest.get().isEmpty()) {
                longest.get().dropOldest();
            }
        }
    }

    private boolean makeRoomFor(String device) {
        List<Observer> present = of(device);
        if (present.size() < bridge.limits().observersPerDevice()) {
            return true;
        }
        Optional<Observer> quietest = present.stream()
                .min(comparingLong(Observer::heardAt))
                .filter(observer -> Limits.hasPassed(GIVES_WAY_AFTER, observer.heardAt()));
        quietest.ifPresent(observer -> observer.endWith(SERVICE_UNAVAILABLE));
        return quietest.isPresent();
    }

    private void forget(Observer observer) {
        byDevice.computeIfPresent(observer.key().device(), (device, present) -> {
            present.remove(observer.key());
            return present.isEmpty() ? null : present;
        });
        byAddress.remove(observer.address(), observer);
        count.decrementAndGet();
    }

    private List<Observer> of(String device) {
        return List.copyOf(byDevice.getOrDefault(device, Map.of()).values());
    }

    private List<Observer> all() {
        return List.copyOf(byAddress.values());
    }
}
