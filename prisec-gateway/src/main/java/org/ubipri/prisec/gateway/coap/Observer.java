package org.ubipri.prisec.gateway.coap;

import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CONTENT;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.spi.Notification;
import org.ubipri.prisec.coap.spi.QueueState;
import org.ubipri.prisec.gateway.coap.BridgeMeters.Traffic;
import org.ubipri.prisec.spi.protocol.Hint;

/**
 * A client that is there to take its feed. Each new LISTEN gives it a new route and leaves the rest alone.
 *
 * <p>The reply to a LISTEN is confirmable, and nothing follows it until it is acknowledged. So no notification can be
 * taken for a lost reply, and none goes to an address that did not ask.
 */
final class Observer {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final Hint RIGHTS_CHANGED = new Hint(List.of());

    /** Longer than all the retransmissions of a reply. */
    private static final Duration UNCONFIRMED_LIFETIME = Duration.ofSeconds(100);

    /** How often a client may take a message's first block and ask for no other, before it is spared that message. */
    private static final int MOST_REFUSALS = 3;
    /** When a client that is there again has left a notification unanswered this long, it is sent afresh. */
    private static final Duration RESEND_AFTER = Duration.ofSeconds(10);

    private final BridgeContext bridge;
    private final Feed feed;
    private final ObserverQueue backlog;
    private final Hints hints;
    private final Runnable gone;

    private Route route;
    private long sequence = -1;
    /** Starts at random, so that a client can tell a new observation from its old one. */
    private int number = RANDOM.nextInt();

    private @Nullable Reply unsent;
    private @Nullable Response unacknowledged;
    private @Nullable PendingNotification flight;
    private State state = State.AWAITING_TAP;
    private @Nullable QueueState told;
    private boolean loading;
    private int refusals;

    private enum State {
        AWAITING_TAP,
        REPLYING,
        FLOWING,
        ENDED
    }

    private record Reply(CoapCall call, byte[] frame) {}

    Observer(Route route, BridgeContext bridge, Feed feed, Runnable gone) {
        this.route = route;
        this.bridge = bridge;
        this.feed = feed;
        this.backlog = feed.backlog();
        this.hints = feed.hints();
        this.gone = gone;
    }

    /** Whether it has had this LISTEN or a later one. */
    boolean isPast(Listen listen) {
        return sequence >= listen.sequence();
    }

    void listen(CoapCall call, Listen listen) {
        abandonReply();
        route = Route.of(bridge.node(), call);
        sequence = listen.sequence();
        feed.heard();
        unsent = new Reply(call, listen.registration().reply());
        if (listen.registration().allowed()) {
            feed.noteRights();
            backlog.offerWithheldAgain();
        }
        if (state != State.AWAITING_TAP) {
            reply();
        }
        // Otherwise the notification finishes on its old route: sending it again could repeat it.
        if (flight != null
                && (flight.isUnheardFor(RESEND_AFTER) || !flight.route().lane().equals(route.lane()))) {
            flight.end(PendingNotification.End.UNHEARD);
        }
    }

    /** Sends the reply to the latest LISTEN. The first call says that the broker's messages flow. */
    void reply() {
        if (unsent == null) {
            return;
        }
        Response response = unsent.call().response(CONTENT);
        response.setPayload(unsent.frame()).getOptions().setObserve(nextNumber());
        QueueState queue = backlog.state();
        queue.addTo(response.getOptions());
        unsent.call().exchange().sendAccept();
        unsent = null;
        unacknowledged = response;
        state = State.REPLYING;
        route.send(response, acknowledged -> {
            if (acknowledged && response.equals(unacknowledged)) {
                unacknowledged = null;
                state = State.FLOWING;
                told = queue;
                sendNext();
            }
        });
    }

    void sendNext() {
        if (!isReady()) {
            return;
        }
        if (!hints.isEmpty()) {
            sendHint();
        } else if (!loading && backlog.hasNext()) {
            load();
        } else if (!loading && !backlog.state().equals(told)) {
            sendHint();
        }
    }

    void sweep() {
        if (flight != null) {
            flight.endIfStalled(bridge.limits().stall());
        } else if (state == State.REPLYING && CoapLimits.hasPassed(UNCONFIRMED_LIFETIME, feed.heardAt())) {
            end();
        } else if (state == State.FLOWING
                && CoapLimits.hasPassed(bridge.limits().idle(), feed.heardAt())) {
            // A harmless question that every client must acknowledge.
            hints.add(RIGHTS_CHANGED);
        }
        sendNext();
    }

    /** Ends the observation and tells the client why. */
    void endWith(ResponseCode code) {
        if (state == State.FLOWING || state == State.REPLYING) {
            route.send(new Response(code), acknowledged -> {});
        }
        end();
    }

    /** The feed goes on without it. */
    void end() {
        if (state == State.ENDED) {
            return;
        }
        state = State.ENDED;
        abandonReply();
        if (flight != null) {
            flight.end(PendingNotification.End.UNHEARD);
        }
        gone.run();
    }

    /** An empty hint does no harm, so one carries the news of a gap if no other notification can. */
    private void sendHint() {
        Hint hint = hints.take(route.blockSize());
        launch(Hints.bodyOf(hint), backlog.state(), end -> {
            if (end != PendingNotification.End.ARRIVED) {
                hints.add(hint);
            }
        });
    }

    /** After a failure the message stays first, and the next sweep asks again. */
    private void load() {
        loading = true;
        bridge.workers().check(this::nextMessage, this::loaded, () -> loading = false);
    }

    private Optional<Queued> nextMessage() {
        try {
            return backlog.next();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void loaded(Optional<Queued> next) {
        loading = false;
        Queued message = next.orElse(null);
        if (message == null) {
            sendNext();
        } else if (!isReady() || !hints.isEmpty()) {
            message.entry().putBack();
            sendNext();
        } else if (hasLaneFor(message)) {
            feed.noteRights();
            QueueState queue = backlog.state();
            launch(message, queue.equals(told) ? null : queue, end -> landed(message.entry(), end));
        } else {
            message.entry().putBack();
        }
    }

    private void landed(ObserverQueue.Entry entry, PendingNotification.End end) {
        refusals = end == PendingNotification.End.REFUSED ? refusals + 1 : 0;
        if (end == PendingNotification.End.ARRIVED || refusals == MOST_REFUSALS) {
            refusals = 0;
            entry.settle(end == PendingNotification.End.ARRIVED ? Traffic.NOTIFIED : Traffic.DROPPED);
            load();
        } else {
            entry.putBack();
        }
    }

    private void launch(
            PendingNotification.Body body, @Nullable QueueState queue, Consumer<PendingNotification.End> ended) {
        long launchedUnder = sequence;
        flight = new PendingNotification(body, route, nextNumber(), bridge.downloads(), end -> {
            flight = null;
            if (end == PendingNotification.End.ARRIVED && queue != null) {
                told = queue;
            }
            ended.accept(end);
            if (end == PendingNotification.End.UNHEARD && launchedUnder == sequence) {
                end();
            } else {
                feed.heard();
                sendNext();
            }
        });
        flight.start(queue);
    }

    private boolean isReady() {
        return state == State.FLOWING && flight == null;
    }

    private boolean hasLaneFor(Queued message) {
        return !PendingNotification.isBlockwise(message, route)
                || bridge.downloads().isFreeElseWait(route.lane(), this);
    }

    private void abandonReply() {
        if (unsent != null) {
            unsent.call().unavailable();
            unsent = null;
        }
        if (unacknowledged != null) {
            unacknowledged.cancel();
            unacknowledged = null;
        }
    }

    private int nextNumber() {
        number = (number + 1) & Notification.NUMBER_MASK;
        return number;
    }
}
