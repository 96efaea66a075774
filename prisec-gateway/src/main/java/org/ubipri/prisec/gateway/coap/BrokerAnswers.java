package org.ubipri.prisec.gateway.coap;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.coap.BridgeMeters.Traffic;

/** Tells a broker's refusal from its failure, after which alone a client should send again. */
final class BrokerAnswers {
    private static final long BROKER_SECONDS = 25;

    /** MQTT's code, as a refusal's message has it. A quota has no {@link Reason} of its own. */
    private static final String QUOTA_EXCEEDED = "(0x97)";

    private static final Map<Reason, Traffic> REFUSALS = Map.of(
            Reason.DENIED, Traffic.NOT_IN_ACL,
            Reason.TOO_LARGE, Traffic.OVER_PACKET_SIZE,
            Reason.BROKER_REFUSED, Traffic.REFUSED);

    private BrokerAnswers() {}

    /** Gives {@link Traffic#PUBLISHED} or a refusal, and fails if the broker does. */
    static CompletableFuture<Traffic> publish(Broker broker, String topic, byte[] envelope, boolean retained) {
        return broker.publish(topic, envelope, retained)
                .thenApply(stored -> Traffic.PUBLISHED)
                .exceptionally(
                        failure -> refusalIn(failure instanceof CompletionException ? failure.getCause() : failure))
                .orTimeout(BROKER_SECONDS, SECONDS);
    }

    /** Throws the failure on if it is no refusal. */
    static Traffic refusalIn(@Nullable Throwable failure) {
        if (!(failure instanceof PrisecException known) || !REFUSALS.containsKey(known.reason())) {
            throw new CompletionException(failure);
        }
        return String.valueOf(known.getMessage()).contains(QUOTA_EXCEEDED)
                ? Traffic.OVER_QUOTA
                : requireNonNull(REFUSALS.get(known.reason()));
    }

    /** In few words, which fit the answer to any envelope and tell a stranger nothing of the broker's address. */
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
