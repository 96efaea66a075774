package org.ubipri.prisec.gateway.coap.exchange;

import java.net.InetSocketAddress;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.spi.RequestOptions;
import org.ubipri.prisec.gateway.oscore.OscoreResult.Verified;

/**
 * A request, and the ways to answer it. A response is piggybacked on the acknowledgement and never retransmitted
 * unasked, so a forged source address gets one datagram for one.
 *
 * @param request that of the exchange, or the one that OSCORE protected within it
 * @param verified null unless the request is such an inner one
 */
public record CoapCall(
        Exchange exchange,
        RequestDeduplicator recent,
        Request request,
        @Nullable Verified verified) {
    private static final int RETRY_SECONDS = 1;

    public CoapCall(Exchange exchange, RequestDeduplicator recent) {
        this(exchange, recent, exchange.getRequest(), null);
    }

    /** The call for the protected request, whose answer is protected too. */
    public CoapCall within(Verified sender, Request inner) {
        return new CoapCall(exchange, recent, inner, sender);
    }

    /** The bytes that the request, or its last outer block, came in. */
    public int datagramBytes() {
        return exchange.getRequest().getBytes().length;
    }

    public OptionSet options() {
        return request().getOptions();
    }

    public InetSocketAddress peer() {
        return exchange.getRequest().getSourceContext().getPeerAddress();
    }

    /** A response that acknowledges the request's block, if it was one. */
    public Response response(ResponseCode code) {
        Response response = new Response(code);
        BlockOption block = options().getBlock1();
        if (block != null && code.isSuccess()) {
            response.getOptions().setBlock1(block);
        }
        return response;
    }

    public void answer(ResponseCode code) {
        answer(response(code));
    }

    public void answer(Response response) {
        RequestOptions.withFormat(response, options().hasAccept());
        if (verified == null) {
            exchange.sendResponse(response);
            return;
        }
        Response outer = new CoapCall(exchange, recent).response(ResponseCode.CHANGED);
        outer.getOptions().setOscore(new byte[0]);
        outer.setPayload(verified.protect(response));
        exchange.sendResponse(outer);
    }

    /** Answers a request that would get the same answer if it came again, and keeps nothing of it. */
    public void answerAndForget(Response response) {
        answer(response);
        // A protected request that came again would be a replay, so its answer is kept.
        if (verified == null) {
            recent.forget(exchange);
        }
    }

    public void badRequest(String reason) {
        refuse(response(ResponseCode.BAD_REQUEST), reason);
    }

    /** Gives the reason too, unless that would make the answer much larger than the request. */
    public void refuse(Response response, String reason) {
        if (!CoapLimits.amplifies(exchange.getRequest(), reason.length())) {
            response.setPayload(reason);
        }
        answerAndForget(response);
    }

    public void refuse(ResponseCode code) {
        answerAndForget(response(code));
    }

    /** Answers 4.13 if the body is, or is announced to be, larger than {@code maxBytes}. */
    public boolean refuseIfOver(int maxBytes) {
        BlockOption block = options().getBlock1();
        long reached = (block == null ? 0L : block.getOffset()) + request.getPayloadSize();
        Integer announced = options().getSize1();
        if (reached <= maxBytes && (announced == null || Integer.toUnsignedLong(announced) <= maxBytes)) {
            return false;
        }
        Response response = response(ResponseCode.REQUEST_ENTITY_TOO_LARGE);
        response.getOptions().setSize1(maxBytes);
        answerAndForget(response);
        return true;
    }

    /** For a request whose path and method are right: answers it if an option rules it out, or else runs the work. */
    public void runIfOptionsAllow(Runnable work) {
        ResponseCode refusal = RequestOptions.refusalOf(request);
        if (refusal == null) {
            work.run();
        } else {
            refuse(refusal);
        }
    }

    public void unavailable() {
        answer(tryAgain());
    }

    /** For a request that has had no effect. */
    public void overloaded(String reason) {
        refuse(tryAgain(), reason);
    }

    private Response tryAgain() {
        Response response = response(ResponseCode.SERVICE_UNAVAILABLE);
        response.getOptions().setMaxAge(RETRY_SECONDS);
        return response;
    }
}
