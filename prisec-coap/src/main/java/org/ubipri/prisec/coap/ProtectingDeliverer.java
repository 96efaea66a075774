package org.ubipri.prisec.coap;

import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.server.MessageDeliverer;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.spi.DirectExchanges;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** Wraps a server's own deliverer, which then gets only opened requests and those for open paths. */
record ProtectingDeliverer(
        MessageDeliverer resources, DirectExchanges exchanges, TopicFilter paths, List<List<String>> openPaths)
        implements MessageDeliverer {
    private static final Logger LOG = Logger.getLogger(ProtectingDeliverer.class.getName());

    @Override
    public void deliverRequest(Exchange exchange) {
        Request request = exchange.getRequest();
        if (openPaths.contains(request.getOptions().getUriPath())) {
            resources.deliverRequest(exchange);
            return;
        }
        try {
            DirectExchanges.Target target = RequestTarget.of(request);
            if (!paths.matches(target.topic())) {
                refuse(exchange, Reason.NO_CHANNEL);
                return;
            }
            exchanges.receive(
                    target,
                    request.getPayload(),
                    opened -> exchange.execute(() -> resources.deliverRequest(ProtectedExchange.of(exchange, opened))),
                    reason -> refuse(exchange, reason));
        } catch (InvalidInputException e) {
            refuse(exchange, Reason.MALFORMED);
        }
    }

    @Override
    public void deliverResponse(Exchange exchange, Response response) {
        resources.deliverResponse(exchange, response);
    }

    private static void refuse(Exchange exchange, Reason reason) {
        LOG.log(Level.FINE, "a request was refused as {0}", reason);
        boolean temporary = reason == Reason.BUSY || reason == Reason.UNREACHABLE || reason == Reason.CLOSED;
        ProtectedExchange.answerUnsealed(
                exchange, temporary ? ResponseCode.SERVICE_UNAVAILABLE : ResponseCode.UNAUTHORIZED, reason);
    }
}
