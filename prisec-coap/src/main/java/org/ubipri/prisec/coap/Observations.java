package org.ubipri.prisec.coap;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.Token;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.spi.Notification;
import org.ubipri.prisec.coap.spi.QueueState;
import org.ubipri.prisec.coap.spi.Resources;
import org.ubipri.prisec.spi.transport.TransportListener;

/** A client's observations, one for each filter. Used on the node's thread only. */
final class Observations {
    /** Soon enough to notice a restarted gateway, and to keep the shortest-lived NAT bindings. */
    static final Duration REFRESH = Duration.ofSeconds(10);

    /** Each LISTEN has its own token. Earlier ones stay valid, because a notification may be on its way to them. */
    private static final int TOKENS_PER_FILTER = 4;

    /** An observation numbers on across refreshes; a new one starts at random. A larger step is a new one. */
    private static final int LONGEST_STEP = 256;

    private final GatewayEndpoint gateway;
    private final TransportListener inbox;
    private final ReceivedNotifications notifications;
    private final Map<String, Observation> byFilter = new HashMap<>();
    private final Map<Token, Registration> byToken = new HashMap<>();

    private static final class Observation {
        private final List<Registration> registrations = new ArrayList<>();
        private final GapTracker gaps;
        private @Nullable Registration inUse;
        private boolean breakReported;
        private @Nullable Integer lastNumber;

        Observation(GapTracker gaps) {
            this.gaps = gaps;
        }
    }

    /** One FETCH, and the number of the last response to it. */
    private static final class Registration {
        private final Observation observation;
        private final Request request;
        private @Nullable Integer lastNumber;

        Registration(Observation observation, Request request) {
            this.observation = observation;
            this.request = request;
        }

        boolean hasSeen(int number) {
            return lastNumber != null && step(lastNumber, number) <= 0;
        }
    }

    Observations(GatewayEndpoint gateway, TransportListener inbox, ReceivedNotifications notifications) {
        this.gateway = gateway;
        this.inbox = inbox;
        this.notifications = notifications;
    }

    void listen(String filter, byte[] frame) {
        Observation observation =
                byFilter.computeIfAbsent(filter, absent -> new Observation(new GapTracker(filter, inbox)));
        List<Registration> registrations = observation.registrations;
        if (registrations.size() == TOKENS_PER_FILTER) {
            forget(registrations.get(registrations.get(0) == observation.inUse ? 1 : 0));
        }
        Request request = gateway.linkRequest(Code.FETCH, Resources.PUBSUB, frame);
        request.setToken(gateway.observationToken());
        request.setObserve().getOptions().setBlock2(gateway.szx(), false, 0);
        observation.gaps.known().addTo(request.getOptions());
        request.addMessageObserver(new MessageObserverAdapter() {
            @Override
            public void onResponse(Response response) {
                received(response);
            }
        });
        Registration registration = new Registration(observation, request);
        registrations.add(registration);
        byToken.put(request.getToken(), registration);
        gateway.send(request);
    }

    void refresh() {
        byFilter.keySet().forEach(inbox::listenAgain);
    }

    /** Whether a message must go unacknowledged for now, so that the gateway keeps it and sends it again. */
    boolean hasNoRoomFor(Response response) {
        Registration registration = byToken.get(response.getToken());
        return registration != null
                && registration.lastNumber != null
                && response.isNotification()
                && !registration.hasSeen(response.getOptions().getObserve())
                && (!Notification.isHint(response.getPayload())
                        || response.getOptions().hasBlock2())
                && notifications.isFull();
    }

    void received(Response response) {
        Registration registration = byToken.get(response.getToken());
        if (registration == null) {
            return;
        }
        if (!response.isSuccess() || !response.isNotification()) {
            if (response.getCode() == ResponseCode.UNAUTHORIZED && registration.lastNumber == null) {
                inbox.requestUnauthorized(registration.request.getPayload());
            }
            forget(registration);
            return;
        }
        int number = response.getOptions().getObserve();
        if (registration.hasSeen(number)) {
            return;
        }
        boolean isReply = registration.lastNumber == null;
        registration.lastNumber = number;
        QueueState queue = QueueState.in(response.getOptions());
        if (queue != null) {
            registration.observation.gaps.update(queue);
        }
        if (isReply) {
            registration.observation.inUse = registration;
            inbox.linkFrame(response.getPayload());
            checkUnbroken(registration, number);
            registration.observation.breakReported = false;
        } else {
            notifications.accept(response, registration.observation.gaps::malformed);
        }
        registration.observation.lastNumber = number;
    }

    /** Returns the requests that tell the gateway, which otherwise finds out at its next notification. */
    List<Request> end(String filter) {
        List<Request> deregistrations = new ArrayList<>();
        Observation observation = byFilter.remove(filter);
        while (observation != null && !observation.registrations.isEmpty()) {
            deregistrations.add(deregister(observation.registrations.get(0)));
        }
        return deregistrations;
    }

    List<Request> endAll() {
        List<Request> deregistrations = new ArrayList<>();
        for (String filter : new ArrayList<>(byFilter.keySet())) {
            deregistrations.addAll(end(filter));
        }
        return deregistrations;
    }

    private void checkUnbroken(Registration replied, int number) {
        Observation observation = replied.observation;
        if (observation.lastNumber == null || Math.abs(step(observation.lastNumber, number)) <= LONGEST_STEP) {
            return;
        }
        // Whatever still comes for the earlier tokens is sent again for this one.
        while (observation.registrations.get(0) != replied) {
            forget(observation.registrations.get(0));
        }
        if (!observation.breakReported) {
            // The client now repeats every LISTEN, so one report covers the others, which were most likely lost too.
            byFilter.values().forEach(other -> other.breakReported = true);
            inbox.reconnected();
        }
    }

    private Request deregister(Registration registration) {
        forget(registration);
        Request deregistration = gateway.request(Code.FETCH, Resources.PUBSUB).setObserveCancel();
        deregistration.setToken(registration.request.getToken());
        gateway.ask(deregistration, gateway.timeout(), response -> {}, () -> {});
        return deregistration;
    }

    private void forget(Registration registration) {
        registration.observation.registrations.remove(registration);
        byToken.remove(registration.request.getToken());
        registration.request.cancel();
    }

    /** The signed distance between two numbers of 24 bits. */
    private static int step(int from, int to) {
        return ((to - from) << 8) >> 8;
    }
}
