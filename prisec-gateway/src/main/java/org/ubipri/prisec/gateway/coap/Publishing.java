package org.ubipri.prisec.gateway.coap;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.coap.spi.Resources;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.coap.exchange.BridgeMeters;
import org.ubipri.prisec.gateway.coap.exchange.BridgeMeters.Traffic;
import org.ubipri.prisec.gateway.coap.exchange.CoapCall;
import org.ubipri.prisec.gateway.util.Futures;
import org.ubipri.prisec.mqtt.spi.connection.QuotaExceededException;

/**
 * The steps that every publication over CoAP shares: reading its topic, and telling a broker's refusal from its
 * failure. A client should send again only after a failure.
 */
final class Publishing {
    private static final long BROKER_SECONDS = 25;

    private static final Map<Reason, Traffic> REFUSALS = Map.of(
            Reason.DENIED, Traffic.NOT_IN_ACL,
            Reason.TOO_LARGE, Traffic.OVER_PACKET_SIZE,
            Reason.BROKER_REFUSED, Traffic.REFUSED);

    private Publishing() {}

    /** Null if the path is no topic or the body is over the limit. The request has then been refused. */
    static @Nullable String topicOrRefuse(CoapCall call, List<String> segments, int maxBytes, BridgeMeters meters) {
        try {
            String topic = Resources.topicOf(segments);
            if (!call.refuseIfOver(maxBytes)) {
                return topic;
            }
            meters.count(Traffic.TOO_LARGE, call.request().getPayloadSize());
        } catch (InvalidInputException e) {
            meters.count(Traffic.BAD_TOPIC, call.request().getPayloadSize());
            call.badRequest(String.valueOf(e.getMessage()));
        }
        return null;
    }

    /** Gives {@link Traffic#PUBLISHED} or a refusal, and fails if the broker does. */
    static CompletableFuture<Traffic> publish(Broker broker, String topic, byte[] envelope, boolean retained) {
        return broker.publish(topic, envelope, retained)
                .thenApply(stored -> Traffic.PUBLISHED)
                .exceptionally(failure -> refusalIn(Futures.unwrap(failure)))
                .orTimeout(BROKER_SECONDS, SECONDS);
    }

    /** Throws the failure on if it is no refusal. */
    static Traffic refusalIn(@Nullable Throwable failure) {
        if (!(failure instanceof PrisecException known) || !REFUSALS.containsKey(known.reason())) {
            throw new CompletionException(failure);
        }
        return known instanceof QuotaExceededException
                ? Traffic.OVER_QUOTA
                : requireNonNull(REFUSALS.get(known.reason()));
    }

    /**
     * In few words, which fit the answer to any envelope and tell an unauthenticated client nothing of the broker's
     * address.
     */
    static Response responseTo(CoapCall call, Traffic refusal) {
        Response response = call.response(ResponseCode.FORBIDDEN);
        response.setPayload(
                switch (refusal) {
                    case OVER_QUOTA -> "broker: quota exceeded";
                    case NOT_IN_ACL -> "broker: denied by ACL";
                    case OVER_PACKET_SIZE -> "broker: too large";
                    default -> "broker: refused";
                });
        return response;
    }
}
