package org.ubipri.prisec.coap;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.eclipse.californium.core.CoapClient;
import org.eclipse.californium.core.CoapResponse;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.eclipse.californium.elements.exception.ConnectorException;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Subscription;
import org.ubipri.prisec.client.spi.DirectExchanges;
import org.ubipri.prisec.coap.spi.Resources;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * Requests and responses straight between two devices, over their own Californium server and client. A path, without
 * its leading slash, is a topic, and both devices must be writers and readers of its channel. The payload is hidden;
 * the method, path, query and response code are authenticated; other options are neither. Thread-safe.
 */
public final class DirectCoap implements AutoCloseable {
    private final DirectExchanges exchanges;
    private final TopicFilter paths;
    private final Subscription listening;

    private DirectCoap(PrisecClient keys, String filter) {
        this.exchanges = new DirectExchanges(keys);
        this.paths = TopicFilter.parse(filter);
        // Subscribing is what has older keys replaced for a newcomer, and brings the hints about them.
        this.listening = keys.subscribe(filter, published -> {});
        if (listening.refusal().equals(Optional.of(Reason.NO_CHANNEL))) {
            listening.close();
            throw new PrisecException(
                    Reason.NO_CHANNEL, "cannot join " + Text.quote(filter) + ": " + Reason.NO_CHANNEL.explanation());
        }
    }

    /**
     * Joins the channels under a topic filter, such as {@code lamp/#}, to serve or to call their paths.
     *
     * @param keys this device's connection to the key service, over MQTT or CoAP; closing it stays your job
     * @throws PrisecException if no channel is under the filter, or the key service does not answer in time. A device
     *     that lacks the right joins by itself when it gains it
     */
    public static DirectCoap join(PrisecClient keys, String filter) {
        return new DirectCoap(keys, filter);
    }

    /**
     * From now on the server's resources see only requests that were sealed for them, already opened, and their
     * responses are sealed. Any other request gets 4.01. Call it before the server starts.
     *
     * @param openPaths exact paths that stay as they were, such as {@code .well-known/core}
     */
    public void protect(CoapServer server, String... openPaths) {
        List<List<String>> open = new ArrayList<>();
        for (String path : openPaths) {
            String relative = path.startsWith("/") ? path.substring(1) : path;
            open.add(relative.isEmpty() ? List.of() : Resources.segmentsOf(relative));
        }
        server.setMessageDeliverer(new ProtectingDeliverer(server.getMessageDeliverer(), exchanges, paths, open));
    }

    /** In a resource's handler: the device that sent the request. Empty on an open path. */
    public static Optional<String> callerOf(CoapExchange exchange) {
        return exchange.advanced() instanceof ProtectedExchange opened
                ? Optional.of(opened.caller())
                : Optional.empty();
    }

    /**
     * Seals a request, sends it through {@code coap} with that client's endpoint and timeout, and returns the opened
     * response, whatever its code. {@code request} itself is never sent or changed.
     *
     * @param responder the id of the only device whose answer counts
     * @throws InvalidInputException if the path is outside the filter, or the request asks to observe
     * @throws PrisecException if there is no key, or no authentic response. With {@link Reason#OUTCOME_UNKNOWN} or
     *     {@link Reason#WRONG_RESPONDER} the request may have been carried out
     */
    public Response call(CoapClient coap, Request request, String responder) {
        requireNonNull(responder, "responder");
        if (request.getOptions().hasObserve()) {
            throw new InvalidInputException("a direct request has one response; use subscribe to observe");
        }
        Request addressed = RequestTarget.addressed(request, coap);
        DirectExchanges.Target target = RequestTarget.of(addressed);
        if (!paths.matches(target.topic())) {
            throw new InvalidInputException(
                    "the path " + Text.quote(target.topic()) + " is outside " + paths + "; join a wider filter");
        }
        List<Response> answers = new ArrayList<>();
        try {
            byte[] payload = exchanges.call(target, request.getPayload(), responder, envelope -> {
                Response answer = send(coap, RequestTarget.withPayload(addressed, envelope));
                answers.add(answer);
                return new DirectExchanges.Answer(answer.getCode().value, answer.getPayload());
            });
            Response response = answers.get(answers.size() - 1);
            response.setPayload(payload).getOptions().removeSize2();
            return response;
        } catch (PrisecException e) {
            throw new PrisecException(
                    e.reason(), "cannot call " + Text.quote(target.topic()) + ": " + e.getMessage(), e.getCause());
        }
    }

    /** Stops listening for hints. A protected server stays protected. */
    @Override
    public void close() {
        listening.close();
    }

    private static Response send(CoapClient coap, Request sealed) {
        try {
            CoapResponse response = coap.advanced(sealed);
            if (response == null) {
                throw new PrisecException(
                        Reason.OUTCOME_UNKNOWN, "no response came; check the address and that the server runs");
            }
            return response.advanced();
        } catch (ConnectorException | IOException e) {
            throw new PrisecException(Reason.OUTCOME_UNKNOWN, "the exchange failed: " + e.getMessage(), e);
        }
    }
}
