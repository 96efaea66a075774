package org.ubipri.prisec.gateway.coap;

import static java.util.Comparator.comparingLong;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.SERVICE_UNAVAILABLE;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.TOO_MANY_REQUESTS;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.UNAUTHORIZED;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.spi.QueueState;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.link.LinkService.Listener;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Hint;

/** Every feed, with its observer unless that is away. The watcher's methods and {@link #count} are thread-safe. */
final class Observers implements LinkService.Watcher {
    /** At a device's limit, an observer that has been silent this long gives way: most likely its run has ended. */
    private static final Duration GIVES_WAY_AFTER = Duration.ofSeconds(30);

    private static final Duration LOGOUT_MEMORY = Duration.ofMinutes(10);
    /** After a start, so that a gateway that was down for long does not count that against its observers. */
    private static final Duration TIME_TO_RETURN = Duration.ofMinutes(10);

    private final BridgeContext bridge;
    private final Map<String, List<Feed>> byDevice = new HashMap<>();
    private final Map<Address, Feed> byAddress = new HashMap<>();
    private final Map<Feed, Address> addresses = new HashMap<>();
    private final Map<String, Long> loggedOutAt = new HashMap<>();
    private final AtomicInteger count = new AtomicInteger();
    private final long startedAt = System.nanoTime();
    private boolean closed;

    Observers(BridgeContext bridge) {
        this.bridge = bridge;
    }

    /** Those that are there. */
    int count() {
        return count.get();
    }

    void add(Feed feed) {
        byDevice.computeIfAbsent(feed.listener().device(), device -> new ArrayList<>())
                .add(feed);
    }

    /** {@code askedAt} is when the key service was asked, because the credentials may have ended since. */
    void admit(CoapCall call, Listen listen, long askedAt) {
        LinkService.Registration registration = listen.registration();
        Listener key = new Listener(registration.device(), registration.run(), registration.filter());
        bridge.known().note(call.peer(), key.device());
        Feed feed = find(key, QueueState.in(call.options()));
        Observer known = feed == null || !feed.listener().equals(key) ? null : feed.observer();
        Long logout = loggedOutAt.get(key.device());
        if (closed || (logout != null && logout - askedAt >= 0) || (known != null && known.isPast(listen))) {
            call.unavailable();
        } else if (feed == null && !makeRoomFor(key.device())) {
            call.answer(TOO_MANY_REQUESTS);
        } else {
            if (feed == null) {
                feed = Feed.open(bridge, key);
                add(feed);
            }
            move(feed, Address.of(call));
            (known == null ? attach(feed, key, call) : known).listen(call, listen);
        }
    }

    /** The client wants no more, so its queue goes too. */
    void cancel(Address address) {
        Feed feed = byAddress.get(address);
        if (feed != null) {
            delete(feed, null);
        }
    }

    @Override
    public void hint(String device, byte[] frame) {
        try {
            Hint hint = Hint.parse(frame);
            bridge.node().execute(() -> of(device).forEach(feed -> feed.hint(hint)));
        } catch (BadFrameException e) {
            throw new IllegalArgumentException("the key service sent a malformed hint", e);
        }
    }

    @Override
    public void loggedOut(String device) {
        long now = System.nanoTime();
        bridge.node().execute(() -> {
            loggedOutAt.put(device, now);
            of(device).forEach(feed -> delete(feed, UNAUTHORIZED));
        });
    }

    void sweep() {
        loggedOutAt.values().removeIf(at -> CoapLimits.hasPassed(LOGOUT_MEMORY, at));
        Duration away = bridge.limits().away();
        boolean couldReturn = CoapLimits.hasPassed(TIME_TO_RETURN, startedAt) || CoapLimits.hasPassed(away, startedAt);
        for (Feed feed : all()) {
            Observer observer = feed.observer();
            if (observer != null) {
                observer.sweep();
            } else if (feed.wasAlwaysRefused() || (couldReturn && CoapLimits.hasPassed(away, feed.heardAt()))) {
                delete(feed, null);
            }
        }
    }

    /** The queues stay for the next start. */
    void close() {
        closed = true;
        all().forEach(feed -> dismiss(feed, null));
    }

    /** A client that has begun a new run still names its queue. */
    private @Nullable Feed find(Listener key, @Nullable QueueState named) {
        Feed ofThisRun = null;
        for (Feed feed : of(key.device())) {
            if (named != null
                    && named.id() == feed.backlog().state().id()
                    && feed.listener().filter().equals(key.filter())) {
                return feed;
            }
            ofThisRun = feed.listener().equals(key) ? feed : ofThisRun;
        }
        return ofThisRun;
    }

    private void move(Feed feed, Address address) {
        byAddress.remove(addresses.put(feed, address));
        // A token stands for one observation, so whatever else had it is over.
        cancel(address);
        byAddress.put(address, feed);
    }

    private Observer attach(Feed feed, Listener key, CoapCall call) {
        dismiss(feed, null);
        Observer observer = new Observer(Route.of(bridge.node(), call), bridge, feed, () -> {
            feed.observerLeft();
            count.decrementAndGet();
        });
        count.incrementAndGet();
        feed.leadTo(observer, key, () -> delete(feed, null));
        return observer;
    }

    private boolean makeRoomFor(String device) {
        List<Feed> feeds = of(device);
        if (feeds.size() < bridge.limits().observersPerDevice()) {
            return true;
        }
        Optional<Feed> quietest = feeds.stream()
                .min(comparingLong(Feed::heardAt))
                .filter(feed -> CoapLimits.hasPassed(GIVES_WAY_AFTER, feed.heardAt()));
        quietest.ifPresent(feed -> delete(feed, SERVICE_UNAVAILABLE));
        return quietest.isPresent();
    }

    private void delete(Feed feed, @Nullable ResponseCode why) {
        String device = feed.listener().device();
        List<Feed> feeds = byDevice.get(device);
        if (feeds != null && feeds.remove(feed)) {
            byDevice.remove(device, List.<Feed>of());
            byAddress.remove(addresses.remove(feed));
            dismiss(feed, why);
            feed.delete();
        }
    }

    private static void dismiss(Feed feed, @Nullable ResponseCode why) {
        Observer observer = feed.observer();
        if (observer != null && why != null) {
            observer.endWith(why);
        } else if (observer != null) {
            observer.end();
        }
    }

    private List<Feed> of(String device) {
        return List.copyOf(byDevice.getOrDefault(device, List.of()));
    }

    private List<Feed> all() {
        return byDevice.values().stream().flatMap(List::stream).toList();
    }
}
