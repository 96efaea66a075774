package org.ubipri.prisec.keys.internal.serving;

import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Deque;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.coap.spi.CoapNode;
import org.ubipri.prisec.coap.spi.Notification;
import org.ubipri.prisec.coap.spi.RequestOptions;

/**
 * Sends hints on one observation, one at a time. After a miss it is replaced at the next LISTEN; the jump in its
 * numbers then has the client renew every key. Used on the node's thread only.
 */
final class HintObserver {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int MOST_WAITING = 256;
    private static final int LONGEST_HINT_BYTES = 1024;

    private final CoapNode node;
    private final Deque<Notification> waiting = new ArrayDeque<>();
    private Request fetch;
    private int number = RANDOM.nextInt();
    private boolean missed;

    HintObserver(CoapNode node, Request fetch) {
        this.node = node;
        this.fetch = fetch;
    }

    static Response response(ResponseCode code, byte[] payload) {
        Response response = new Response(code);
        response.setPayload(payload);
        return response;
    }

    HintObserver reachedBy(Request laterFetch) {
        fetch = laterFetch;
        return this;
    }

    boolean hasMissedAHint() {
        return missed;
    }

    Response numbered(Response response) {
        number = (number + 1) & Notification.NUMBER_MASK;
        response.getOptions().setObserve(number);
        return response;
    }

    void hint(byte[] frame) {
        missed |= waiting.size() == MOST_WAITING || frame.length >= LONGEST_HINT_BYTES;
        if (!missed) {
            waiting.add(new Notification("", frame));
            if (waiting.size() == 1) {
                sendFirst();
            }
        }
    }

    private void sendFirst() {
        Notification hint = waiting.element();
        Response response = numbered(response(ResponseCode.CONTENT, hint.slice(0, hint.length())));
        response.addMessageObserver(new MessageObserverAdapter() {
            @Override
            public void onAcknowledgement() {
                node.execute(() -> {
                    waiting.remove();
                    if (!waiting.isEmpty()) {
                        sendFirst();
                    }
                });
            }

            @Override
            protected void failed() {
                node.execute(() -> missed = true);
            }
        });
        node.notify(
                fetch.getSourceContext(),
                fetch.getTokenBytes(),
                RequestOptions.withFormat(response, fetch.getOptions().hasAccept()));
    }
}
