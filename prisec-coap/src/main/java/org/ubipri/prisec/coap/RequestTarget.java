package org.ubipri.prisec.coap;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.eclipse.californium.core.CoapClient;
import org.eclipse.californium.core.coap.Request;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.client.spi.DirectExchanges.Target;
import org.ubipri.prisec.coap.spi.Resources;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** Takes a direct request apart into what is authenticated and what is sealed. */
final class RequestTarget {
    private RequestTarget() {}

    /** Throws {@link InvalidInputException} where two different requests could give the same target. */
    static Target of(Request request) {
        for (String option : request.getOptions().getUriQuery()) {
            // Californium decodes bytes that are not UTF-8 to U+FFFD.
            if (option.isEmpty() || option.contains("&") || option.contains("\uFFFD")) {
                throw new InvalidInputException("a query option is empty, or holds & or bad UTF-8");
            }
        }
        String query = String.join("&", request.getOptions().getUriQuery());
        if (query.getBytes(UTF_8).length > TopicFilter.MAX_BYTES) {
            throw new InvalidInputException("the query is longer than 1,024 bytes");
        }
        return new Target(Resources.topicOf(request.getOptions().getUriPath()), request.getCode().value, query);
    }

    /** A request with no URI takes the client's in a copy, or its next call would go to this client's server too. */
    static Request addressed(Request request, CoapClient coap) {
        if (request.hasURI()) {
            return request;
        }
        String uri = coap.getURI();
        if (uri == null) {
            throw new InvalidInputException("neither the request nor the client has a URI; give one to either");
        }
        return withPayload(request, request.getPayload()).setURI(uri);
    }

    /** A copy with another payload, which even a GET has once it is sealed. */
    static Request withPayload(Request request, byte[] payload) {
        Request copy = new Request(request.getCode(), request.getType());
        if (!copy.isIntendedPayload() && payload.length > 0) {
            copy.setUnintendedPayload();
        }
        copy.setOptions(request.getOptions()).setPayload(payload).getOptions().removeSize1();
        copy.setMaxResourceBodySize(request.getMaxResourceBodySize());
        copy.setReliabilityLayerParameters(request.getReliabilityLayerParameters());
        copy.setScheme(request.getScheme());
        copy.setUriIsApplied();
        if (request.getDestinationContext() != null) {
            copy.setDestinationContext(request.getDestinationContext());
        }
        return copy;
    }
}
