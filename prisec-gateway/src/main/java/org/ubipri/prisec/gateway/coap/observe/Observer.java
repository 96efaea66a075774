package org.ubipri.prisec.gateway.coap.observe;

import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CONTENT;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.spi.Notification;
import org.ubipri.prisec.coap.spi.QueueState;
import org.ubipri.prisec.gateway.coap.blockwise.BlockSource;
import org.ubipri.prisec.gateway.coap.blockwise.Downloads;
import org.ubipri.prisec.gateway.coap.exchange.BridgeContext;
import org.ubipri.prisec.gateway.coap.exchange.BridgeMeters.Traffic;
import org.ubipri.prisec.gateway.coap.exchange.CoapCall;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;
import org.ubipri.prisec.gateway.coap.queues.ObserverQueue;
import org.ubipri.prisec.gateway.coap.queues.QueueEntry;
import org.ubipri.prisec.gateway.coap.queues.QueuedNotification;
import org.ubipri.prisec.keys.spi.link.LinkService.Registration;
import org.ubipri.prisec.spi.protocol.Hint;

/**
 * Sends a subscription's notifications to the client that observes it, one at a time. Each new LISTEN gives it a new
 * endpoint and changes nothing else.
 *
 * <p>The reply to a LISTEN is confirmable, and nothing follows it until it is acknowledged. So no notification can be
 * taken for a lost reply, and none goes to an address that did not ask.
 */
final class Observer {
    private static final SecureRandom RANDOM = new SecureRandom();

    /** Longer than all the retransmissions of a reply. */
    private static final Duration UNCONFIRMED_LIFETIME = Duration.ofSeconds(100);

    /** How often a client may take a message's first block and ask for no other, before that message is dropped. */
    private static final int MAX_REFUSALS = 3;
    /** When a client that is there again has left a notification unanswered this long, it is sent afresh. */
    private static final Duration RESEND_AFTER = Duration.ofSeconds(10);

    private final BridgeContext bridge;
    private final CoapSubscription subscription;
    private final ObserverQueue backlog;
    private final PendingHints hints;
    private final Downloads downloads;
    private final Runnable gone;
    private final Runnable whenDownloadEnds = this::sendNext;

    private ObserverEndpoint endpoint;
    private long sequence = -1;
    /** Starts at random, so that a client can tell a new observation from its old one. */
    private int number = RANDOM.nextInt();

    private @Nullable Reply unsent;
    private @Nullable Response unacknowledged;
    private @Nullable PendingNotification inFlight;
    private State state = State.AWAITING_BROKER;
    private @Nullable QueueState told;
    private boolean loading;
    private int refusals;

    private enum State {
        AWAITING_BROKER,
        REPLYING,
        FLOWING,
        ENDED
    }

    private record Reply(CoapCall call, byte[] frame) {}

    Observer(
            ObserverEndpoint endpoint,
            BridgeContext bridge,
            CoapSubscription subscription,
            Downloads downloads,
            Runnable gone) {
        this.endpoint = endpoint;
        this.bridge = bridge;
        this.subscription = subscription;
        this.backlog = subscription.backlog();
        this.hints = subscription.hints();
        this.downloads = downloads;
        this.gone = gone;
    }

    /** Whether it has had this LISTEN or a later one. */
    boolean isPast(Registration listen) {
        return sequence >= listen.sequence();
    }

    void listen(CoapCall call, Registration listen) {
        abandonReply();
        endpoint = ObserverEndpoint.of(bridge.node(), call);
        sequence = listen.sequence();
        subscription.heard();
        unsent = new Reply(call, listen.reply());
        if (listen.allowed()) {
            subscription.noteRights();
            backlog.offerWithheldAgain();
        }
        if (state != State.AWAITING_BROKER) {
            reply();
        }
        // Otherwise the notification finishes at its old endpoint: sending it again could repeat it.
        if (inFlight != null
                && (inFlight.isUnansweredFor(RESEND_AFTER)
                        || !inFlight.endpoint().downloadKey().equals(endpoint.downloadKey()))) {
            inFlight.end(PendingNotification.End.UNANSWERED);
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
        endpoint.send(response, acknowledged -> {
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
        if (inFlight != null) {
            inFlight.endIfStalled(bridge.limits().stall());
        } else if (state == State.REPLYING && CoapLimits.hasPassed(UNCONFIRMED_LIFETIME, subscription.heardAt())) {
            end();
        } else if (state == State.FLOWING
                && CoapLimits.hasPassed(bridge.limits().idle(), subscription.heardAt())) {
            // A harmless hint, whose acknowledgement shows that the client is still there.
            hints.add(Hint.RIGHTS_CHANGED);
        }
        sendNext();
    }

    /** Ends the observation and tells the client why. */
    void endWith(ResponseCode code) {
        if (state == State.FLOWING || state == State.REPLYING) {
            endpoint.send(new Response(code), acknowledged -> {});
        }
        end();
    }

    /** The subscription goes on without it. */
    void end() {
        if (state == State.ENDED) {
            return;
        }
        state = State.ENDED;
        abandonReply();
        if (inFlight != null) {
            inFlight.end(PendingNotification.End.UNANSWERED);
        }
        gone.run();
    }

    /** An empty hint does no harm, so one carries the news of a gap if no other notification can. */
    private void sendHint() {
        Hint hint = hints.take(endpoint.blockSize());
        send(PendingHints.bodyOf(hint), backlog.state(), end -> {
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

    private Optional<QueuedNotification> nextMessage() {
        try {
            return backlog.next();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void loaded(Optional<QueuedNotification> next) {
        loading = false;
        QueuedNotification message = next.orElse(null);
        if (message == null) {
            sendNext();
        } else if (!isReady() || !hints.isEmpty()) {
            message.entry().putBack();
            sendNext();
        } else if (maySend(message)) {
            subscription.noteRights();
            QueueState queue = backlog.state();
            send(message, queue.equals(told) ? null : queue, end -> settle(message.entry(), end));
        } else {
            message.entry().putBack();
        }
    }

    private void settle(QueueEntry entry, PendingNotification.End end) {
        refusals = end == PendingNotification.End.REFUSED ? refusals + 1 : 0;
        if (end == PendingNotification.End.ARRIVED || refusals == MAX_REFUSALS) {
            refusals = 0;
            entry.settle(end == PendingNotification.End.ARRIVED ? Traffic.NOTIFIED : Traffic.DROPPED);
            load();
        } else {
            entry.putBack();
        }
    }

    private void send(BlockSource body, @Nullable QueueState queue, Consumer<PendingNotification.End> ended) {
        long sentUnder = sequence;
        inFlight = new PendingNotification(body, endpoint, nextNumber(), downloads, end -> {
            inFlight = null;
            if (end == PendingNotification.End.ARRIVED && queue != null) {
                told = queue;
            }
            ended.accept(end);
            if (end == PendingNotification.End.UNANSWERED && sentUnder == sequence) {
                end();
            } else {
                subscription.heard();
                sendNext();
            }
        });
        inFlight.start(queue);
    }

    private boolean isReady() {
        return state == State.FLOWING && inFlight == null;
    }

    private boolean maySend(QueuedNotification message) {
        return !PendingNotification.isBlockwise(message, endpoint)
                || downloads.isFreeElseWait(endpoint.downloadKey(), whenDownloadEnds);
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
