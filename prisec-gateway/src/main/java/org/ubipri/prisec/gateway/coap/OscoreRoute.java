package org.ubipri.prisec.gateway.coap;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.coap.spi.RequestOptions;
import org.ubipri.prisec.coap.spi.Resources;
import org.ubipri.prisec.gateway.coap.blockwise.Uploads;
import org.ubipri.prisec.gateway.coap.exchange.BridgeContext;
import org.ubipri.prisec.gateway.coap.exchange.BridgeMeters.Traffic;
import org.ubipri.prisec.gateway.coap.exchange.CoapCall;
import org.ubipri.prisec.gateway.coap.exchange.CoapWorkers;
import org.ubipri.prisec.gateway.oscore.OscoreResult.Unverified;
import org.ubipri.prisec.gateway.oscore.OscoreResult.Verified;
import org.ubipri.prisec.gateway.oscore.OscoreVerifier;

/** Takes a request under OSCORE through its steps: outer blocks, verifying, inner blocks, sealing and publishing. */
record OscoreRoute(BridgeContext bridge, OscoreVerifier verifier, Uploads uploads) {
    /** Room beside the payload for the code, the longest topic, other options and the tag. */
    private static final int OUTER_BYTES = 4096;

    /** {@code unsealed} is why the key service would not seal it. */
    private record Result(Traffic outcome, @Nullable PrisecException unsealed) {}

    void receive(CoapCall outer) {
        Code method = outer.request().getCode();
        if (method != Code.POST && method != Code.FETCH) {
            outer.refuse(ResponseCode.METHOD_NOT_ALLOWED);
        } else if (!outer.refuseIfOver(bridge.link().limits().payloadBytes() + OUTER_BYTES)) {
            uploads.receive(outer, body -> verify(outer, body));
        }
    }

    private void verify(CoapCall outer, Uploads.Body body) {
        byte[] option = outer.options().getOscore();
        bridge.workers()
                .request(
                        () -> verifier.verify(option, body.bytes()),
                        verdict -> {
                            body.release();
                            if (verdict instanceof Verified sender) {
                                route(outer, sender);
                            } else if (verdict instanceof Unverified refusal) {
                                bridge.meters().count(Traffic.UNAUTHORIZED, body.bytes().length);
                                refuse(outer, refusal);
                            }
                        },
                        () -> {
                            body.release();
                            outer.unavailable();
                        });
    }

    private static void refuse(CoapCall outer, Unverified refusal) {
        Response response = outer.response(refusal.code());
        response.getOptions().setMaxAge(0);
        outer.refuse(response, refusal.diagnostic());
    }

    private void route(CoapCall outer, Verified sender) {
        bridge.peers().note(outer.peer(), sender.context().device());
        CoapCall call = outer.within(sender, sender.inner().orElseGet(Request::newPost));
        List<String> path = call.options().getUriPath();
        if (sender.inner().isEmpty() || call.options().hasOscore()) {
            call.refuse(ResponseCode.BAD_OPTION);
        } else if (RequestOptions.asksForProxy(call.options())) {
            call.refuse(ResponseCode.PROXY_NOT_SUPPORTED);
        } else if (path.isEmpty() || !path.get(0).equals(Resources.PUBSUB)) {
            call.refuse(ResponseCode.NOT_FOUND);
        } else if (call.request().getCode() != Code.POST) {
            call.refuse(ResponseCode.METHOD_NOT_ALLOWED);
        } else if (call.options().hasBlock1() && sender.isOvertaken()) {
            // Someone may have held it back from an earlier body, to have it end up in this one.
            call.refuse(ResponseCode.REQUEST_ENTITY_INCOMPLETE);
        } else {
            call.runIfOptionsAllow(() -> receiveInner(call, sender, path.subList(1, path.size())));
        }
    }

    private void receiveInner(CoapCall call, Verified sender, List<String> segments) {
        String topic =
                Publishing.topicOrRefuse(call, segments, bridge.link().limits().payloadBytes(), bridge.meters());
        if (topic != null) {
            uploads.receive(call, body -> publish(call, sender, topic, body));
        }
    }

    private void publish(CoapCall call, Verified sender, String topic, Uploads.Body body) {
        Consumer<Traffic> finish = outcome -> {
            body.release();
            bridge.meters().count(outcome, body.bytes().length);
        };
        Runnable failed = () -> {
            finish.accept(Traffic.FAILED);
            call.unavailable();
        };
        Consumer<Result> done = result -> {
            finish.accept(result.outcome());
            call.answer(responseTo(call, result));
        };
        CoapWorkers workers = bridge.workers();
        workers.request(() -> forward(sender, topic, body.bytes()), sent -> workers.await(sent, done, failed), failed);
    }

    /** Runs on a worker. */
    private CompletableFuture<Result> forward(Verified sender, String topic, byte[] payload) {
        byte[] envelope;
        try {
            envelope = verifier.seal(sender, topic, payload);
        } catch (PrisecException refusal) {
            return CompletableFuture.completedFuture(new Result(Traffic.UNAUTHORIZED, refusal));
        }
        return Publishing.publish(bridge.broker(), topic, envelope, false)
                .thenApply(outcome -> new Result(outcome, null));
    }

    private static Response responseTo(CoapCall call, Result result) {
        PrisecException unsealed = result.unsealed();
        if (unsealed != null) {
            return explain(call, unsealed);
        }
        return result.outcome() == Traffic.PUBLISHED
                ? call.response(ResponseCode.CHANGED)
                : Publishing.responseTo(call, result.outcome());
    }

    private static Response explain(CoapCall call, PrisecException refusal) {
        Response response = call.response(
                switch (refusal.reason()) {
                    case NO_CHANNEL -> ResponseCode.NOT_FOUND;
                    case BUSY -> ResponseCode.TOO_MANY_REQUESTS;
                    default -> ResponseCode.FORBIDDEN;
                });
        response.setPayload(refusal.reason() + ": " + refusal.getMessage());
        return response;
    }
}
