package org.ubipri.prisec.gateway.coap;

import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CHANGED;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CONTENT;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.METHOD_NOT_ALLOWED;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.NOT_FOUND;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.PROXY_NOT_SUPPORTED;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.UNAUTHORIZED;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.server.MessageDeliverer;
import org.ubipri.prisec.coap.spi.RequestOptions;
import org.ubipri.prisec.coap.spi.Resources;
import org.ubipri.prisec.gateway.coap.blockwise.Uploads;
import org.ubipri.prisec.gateway.coap.exchange.BridgeContext;
import org.ubipri.prisec.gateway.coap.exchange.BridgeMeters.Traffic;
import org.ubipri.prisec.gateway.coap.exchange.CoapCall;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;
import org.ubipri.prisec.gateway.coap.exchange.CoapWorkers;
import org.ubipri.prisec.gateway.coap.exchange.RequestDeduplicator;
import org.ubipri.prisec.gateway.coap.observe.ObservationKey;
import org.ubipri.prisec.gateway.coap.observe.Observers;
import org.ubipri.prisec.keys.spi.link.LinkService.Answer;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** Dispatches each CoAP request by its path and method, and handles those that are not protected by OSCORE. */
record Routes(
        BridgeContext bridge,
        RequestHandlers handlers,
        RequestDeduplicator recent,
        Uploads uploads,
        Observers observers,
        OscoreRoute oscore)
        implements MessageDeliverer {
    /** Up to this size, checking a tag costs about as much as handing it to a worker would. */
    private static final int SHORT_ENVELOPE_BYTES = 2048;

    @Override
    public void deliverRequest(Exchange exchange) {
        CoapCall call = new CoapCall(exchange, recent);
        List<String> path = call.options().getUriPath();
        Code method = call.request().getCode();
        if (RequestOptions.asksForProxy(call.options())) {
            call.refuse(PROXY_NOT_SUPPORTED);
        } else if (call.options().hasOscore()) {
            oscore.receive(call);
        } else if (path.equals(List.of(Resources.LINK)) && method == Code.POST) {
            call.runIfOptionsAllow(() -> link(call));
        } else if (path.equals(List.of(Resources.PUBSUB)) && method == Code.FETCH) {
            call.runIfOptionsAllow(() -> observe(call));
        } else if (!path.isEmpty() && path.get(0).equals(Resources.PUBSUB)) {
            if (method == Code.POST) {
                call.runIfOptionsAllow(() -> publish(call, path.subList(1, path.size())));
            } else {
                call.refuse(METHOD_NOT_ALLOWED);
            }
        } else {
            call.refuse(path.equals(List.of(Resources.LINK)) ? METHOD_NOT_ALLOWED : NOT_FOUND);
        }
    }

    /** The server sends no requests, so no response is ever matched. */
    @Override
    public void deliverResponse(Exchange exchange, Response response) {}

    private void link(CoapCall call) {
        linkFrame(call)
                .ifPresent(body -> bridge.workers()
                        .await(
                                handlers.reports().offer(call.peer(), body.bytes()),
                                toReport -> {
                                    if (toReport.isPresent()) {
                                        body.release();
                                        reply(call, toReport.get());
                                    } else {
                                        answer(call, body);
                                    }
                                },
                                () -> unavailable(call, body)));
    }

    private void answer(CoapCall call, Uploads.Body body) {
        bridge.workers()
                .begin(
                        () -> CoapWorkers.<Optional<Answer>>outcomeOf(
                                callback -> bridge.link().answer(body.bytes(), callback)),
                        orUnauthorized(call, body, answer -> reply(call, answer)),
                        () -> unavailable(call, body));
    }

    /** Anyone can replay a request from a forged address, so only a new one gets a reply much longer than itself. */
    private void reply(CoapCall call, Answer answer) {
        boolean isNew = bridge.peers().noteIfNew(call.peer(), answer.device(), answer.request());
        Response response = call.response(CHANGED);
        response.setPayload(answer.reply());
        if (isNew) {
            call.answer(response);
        } else if (CoapLimits.amplifies(call.request(), answer.reply().length)) {
            call.refuse(UNAUTHORIZED);
        } else {
            call.answerAndForget(response);
        }
    }

    private void observe(CoapCall call) {
        BlockOption block = call.options().getBlock2();
        if (block != null && block.getNum() > 0) {
            observers.downloads().serve(call, block);
        } else if (call.request().isObserveCancel()) {
            observers.cancel(ObservationKey.of(call));
            call.answer(CONTENT);
        } else if (call.request().isObserve() || call.options().hasBlock1()) {
            long asked = System.nanoTime();
            linkFrame(call)
                    .ifPresent(body -> bridge.workers()
                            .request(
                                    () -> bridge.link().register(body.bytes()),
                                    orUnauthorized(call, body, listen -> observers.admit(call, listen, asked)),
                                    () -> unavailable(call, body)));
        } else if (call.options().getETagCount() > 0) {
            observers.downloads().confirm(call);
        } else {
            call.badRequest("Observe is missing");
        }
    }

    private Optional<Uploads.Body> linkFrame(CoapCall call) {
        return call.refuseIfOver(RequestHeader.MAX_FRAME_BYTES) ? Optional.empty() : uploads.receive(call);
    }

    private static <T> Consumer<Optional<T>> orUnauthorized(CoapCall call, Uploads.Body body, Consumer<T> answered) {
        return answer -> {
            body.release();
            answer.ifPresentOrElse(answered, () -> call.refuse(UNAUTHORIZED));
        };
    }

    private static void unavailable(CoapCall call, Uploads.Body body) {
        body.release();
        call.unavailable();
    }

    private void publish(CoapCall call, List<String> segments) {
        String topic =
                Publishing.topicOrRefuse(call, segments, bridge.link().limits().envelopeBytes(), bridge.meters());
        if (topic != null) {
            uploads.receive(call, body -> publish(call, topic, body));
        }
    }

    private void publish(CoapCall call, String topic, Uploads.Body body) {
        Consumer<Traffic> finish = outcome -> {
            body.release();
            bridge.meters().count(outcome, body.bytes().length);
            switch (outcome) {
                case PUBLISHED -> call.answer(CHANGED);
                case UNAUTHORIZED -> call.refuse(UNAUTHORIZED);
                case FAILED -> call.unavailable();
                default -> call.answer(Publishing.responseTo(call, outcome));
            }
        };
        Runnable failed = () -> finish.accept(Traffic.FAILED);
        CoapWorkers workers = bridge.workers();
        byte[] frame = body.bytes();
        if (RetainedPublisher.takes(frame)) {
            workers.request(() -> handlers.retained().publish(topic, frame), finish, failed);
        } else if (frame.length <= SHORT_ENVELOPE_BYTES) {
            workers.begin(
                    () -> CoapWorkers.<Boolean>outcomeOf(
                                    callback -> bridge.link().verifies(topic, frame, callback))
                            .thenCompose(verified -> forward(verified, topic, frame)),
                    finish,
                    failed);
        } else {
            workers.request(
                    () -> forward(bridge.link().verifies(topic, frame), topic, frame),
                    sent -> workers.await(sent, finish, failed),
                    failed);
        }
    }

    /** Runs on any thread. */
    private CompletableFuture<Traffic> forward(boolean verified, String topic, byte[] frame) {
        if (!verified) {
            return CompletableFuture.completedFuture(Traffic.UNAUTHORIZED);
        }
        return Publishing.publish(bridge.broker(), topic, frame, false);
    }
}
