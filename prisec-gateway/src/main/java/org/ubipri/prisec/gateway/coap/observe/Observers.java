package org.ubipri.prisec.gateway.coap.observe;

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
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.spi.QueueState;
import org.ubipri.prisec.gateway.coap.blockwise.Downloads;
import org.ubipri.prisec.gateway.coap.exchange.BridgeContext;
import org.ubipri.prisec.gateway.coap.exchange.CoapCall;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;
import org.ubipri.prisec.gateway.coap.queues.ObserverQueues;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.link.LinkService.Listener;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Hint;

/**
 * Registers, refreshes and ends observations, and keeps each subscription while its observer is offline. The watcher's
 * methods, {@link #count} and {@link #devices} are thread-safe.
 */
public final class Observers implements LinkService.Watcher {
    /** At a device's limit, an observer that has been silent this long is evicted: most likely its run has ended. */
    private static final Duration EVICTABLE_AFTER = Duration.ofSeconds(30);

    private static final Duration LOGOUT_MEMORY = Duration.ofMinutes(10);
    /** After a start, so that a gateway that was down for long does not count that against its observers. */
    private static final Duration TIME_TO_RETURN = Duration.ofMinutes(10);

    private final BridgeContext bridge;
    private final ObserverQueues queues;
    private final Downloads downloads = new Downloads();
    private final Map<String, List<CoapSubscription>> byDevice = new HashMap<>();
    private final Map<ObservationKey, CoapSubscription> byObservation = new HashMap<>();
    private final Map<CoapSubscription, ObservationKey> observations = new HashMap<>();
    private final Map<String, Long> loggedOutAt = new HashMap<>();
    private final Map<CoapSubscription, Observer> attached = new ConcurrentHashMap<>();
    private final long startedAt = System.nanoTime();
    private boolean closed;

    public Observers(BridgeContext bridge, ObserverQueues queues) {
        this.bridge = bridge;
        this.queues = queues;
    }

    /** Continues the subscriptions of the queues on disk. Any thread may call it, once. */
    public void resume() {
        List<CoapSubscription> stored = queues.load().stream()
                .map(found -> CoapSubscription.resume(bridge, queues, found))
                .toList();
        bridge.node().execute(() -> stored.forEach(this::add));
        bridge.subscriptions().connect();
    }

    public Downloads downloads() {
        return downloads;
    }

    /** The observers that are online. */
    public int count() {
        return attached.size();
    }

    /** Those that have an observer online. */
    public Set<String> devices() {
        return attached.keySet().stream()
                .map(subscription -> subscription.listener().device())
                .collect(Collectors.toSet());
    }

    private void add(CoapSubscription subscription) {
        byDevice.computeIfAbsent(subscription.listener().device(), device -> new ArrayList<>())
                .add(subscription);
    }

    /** {@code askedAt} is when the key service was asked, because the credentials may have ended since. */
    public void admit(CoapCall call, LinkService.Registration listen, long askedAt) {
        Listener listener = listen.listener();
        bridge.peers().note(call.peer(), listener.device());
        CoapSubscription subscription = find(listener, QueueState.in(call.options()));
        Observer known =
                subscription == null || !subscription.listener().equals(listener) ? null : attached.get(subscription);
        Long logout = loggedOutAt.get(listener.device());
        if (closed || (logout != null && logout - askedAt >= 0) || (known != null && known.isPast(listen))) {
            call.unavailable();
        } else if (subscription == null && !makeRoomFor(listener.device())) {
            call.answer(TOO_MANY_REQUESTS);
        } else {
            if (subscription == null) {
                subscription = CoapSubscription.open(bridge, queues, listener);
                add(subscription);
            }
            move(subscription, ObservationKey.of(call));
            (known == null ? attach(subscription, listener, call) : known).listen(call, listen);
        }
    }

    /** The client wants no more, so its queue goes too. */
    public void cancel(ObservationKey observation) {
        CoapSubscription subscription = byObservation.get(observation);
        if (subscription != null) {
            delete(subscription, null);
        }
    }

    @Override
    public void hint(String device, byte[] frame) {
        try {
            Hint hint = Hint.parse(frame);
            bridge.node().execute(() -> of(device).forEach(subscription -> subscription.hint(hint)));
        } catch (BadFrameException e) {
            throw new IllegalArgumentException("the key service sent a malformed hint", e);
        }
    }

    @Override
    public void loggedOut(String device) {
        long now = System.nanoTime();
        bridge.node().execute(() -> {
            loggedOutAt.put(device, now);
            of(device).forEach(subscription -> delete(subscription, UNAUTHORIZED));
        });
    }

    /** Each must register again, which only the new credentials can. */
    @Override
    public void rotated(String device, byte[] oldPasswordHash) {
        bridge.node().execute(() -> of(device).forEach(each -> endObservation(each, SERVICE_UNAVAILABLE)));
    }

    public void sweep() {
        loggedOutAt.values().removeIf(at -> CoapLimits.hasPassed(LOGOUT_MEMORY, at));
        Duration away = bridge.limits().away();
        boolean couldReturn = CoapLimits.hasPassed(TIME_TO_RETURN, startedAt) || CoapLimits.hasPassed(away, startedAt);
        for (CoapSubscription subscription : all()) {
            Observer observer = attached.get(subscription);
            if (observer != null) {
                observer.sweep();
            } else if (subscription.wasAlwaysRefused()
                    || (couldReturn && CoapLimits.hasPassed(away, subscription.heardAt()))) {
                delete(subscription, null);
            }
        }
    }

    /** The queues stay for the next start. */
    public void close() {
        closed = true;
        all().forEach(subscription -> endObservation(subscription, null));
    }

    /** A client that has begun a new run still names its queue. */
    private @Nullable CoapSubscription find(Listener listener, @Nullable QueueState named) {
        CoapSubscription ofThisRun = null;
        for (CoapSubscription subscription : of(listener.device())) {
            if (named != null
                    && named.id() == subscription.backlog().state().id()
                    && subscription.listener().filter().equals(listener.filter())) {
                return subscription;
            }
            ofThisRun = subscription.listener().equals(listener) ? subscription : ofThisRun;
        }
        return ofThisRun;
    }

    private void move(CoapSubscription subscription, ObservationKey observation) {
        byObservation.remove(observations.put(subscription, observation));
        // A token stands for one observation, so whatever else had it is over.
        cancel(observation);
        byObservation.put(observation, subscription);
    }

    private Observer attach(CoapSubscription subscription, Listener listener, CoapCall call) {
        endObservation(subscription, null);
        Observer observer =
                new Observer(ObserverEndpoint.of(bridge.node(), call), bridge, subscription, downloads, () -> {
                    subscription.detach();
                    attached.remove(subscription);
                });
        attached.put(subscription, observer);
        subscription.attach(listener, observer::sendNext);
        subscription.whenSubscribed(observer::reply, () -> delete(subscription, null));
        return observer;
    }

    private boolean makeRoomFor(String device) {
        List<CoapSubscription> subscriptions = of(device);
        if (subscriptions.size() < bridge.limits().observersPerDevice()) {
            return true;
        }
        Optional<CoapSubscription> idlest = subscriptions.stream()
                .min(comparingLong(CoapSubscription::heardAt))
                .filter(subscription -> CoapLimits.hasPassed(EVICTABLE_AFTER, subscription.heardAt()));
        idlest.ifPresent(subscription -> delete(subscription, SERVICE_UNAVAILABLE));
        return idlest.isPresent();
    }

    private void delete(CoapSubscription subscription, @Nullable ResponseCode why) {
        String device = subscription.listener().device();
        List<CoapSubscription> subscriptions = byDevice.get(device);
        if (subscriptions != null && subscriptions.remove(subscription)) {
            byDevice.remove(device, List.<CoapSubscription>of());
            byObservation.remove(observations.remove(subscription));
            endObservation(subscription, why);
            subscription.delete();
        }
    }

    private void endObservation(CoapSubscription subscription, @Nullable ResponseCode why) {
        Observer observer = attached.get(subscription);
        if (observer != null && why != null) {
            observer.endWith(why);
        } else if (observer != null) {
            observer.end();
        }
    }

    private List<CoapSubscription> of(String device) {
        return List.copyOf(byDevice.getOrDefault(device, List.of()));
    }

    private List<CoapSubscription> all() {
        return byDevice.values().stream().flatMap(List::stream).toList();
    }
}
