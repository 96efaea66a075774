package org.ubipri.prisec.coap;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.Token;
import org.eclipse.californium.core.network.RandomTokenGenerator;
import org.eclipse.californium.core.network.TokenGenerator;
import org.eclipse.californium.core.network.stack.ReliabilityLayerParameters;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.ubipri.prisec.coap.spi.CoapNode;

/** Builds requests to the gateway and sends them. Callbacks run on the node's thread. */
final class GatewayEndpoint {
    /** A transfer that has begun outlasts this much silence, since giving up loses all its blocks. */
    static final Duration MID_TRANSFER_TIMEOUT = Duration.ofSeconds(30);

    /** Californium insists on one retransmission, so it is put off until the request has been given up. */
    private static final int LONGEST_ACK_WAIT_MILLIS = 60_000;

    private final CoapNode node;
    private final InetSocketAddress address;
    private final CoapOptions options;
    private final TokenGenerator tokens;
    private final ReliabilityLayerParameters noRetransmission;

    GatewayEndpoint(CoapNode node, InetSocketAddress address, CoapOptions options) {
        this.node = node;
        this.address = address;
        this.options = options;
        this.tokens = new RandomTokenGenerator(node.endpoint().getConfig());
        this.noRetransmission = ReliabilityLayerParameters.builder()
                .applyConfig(node.endpoint().getConfig())
                .ackTimeout(LONGEST_ACK_WAIT_MILLIS)
                .maxRetransmit(1)
                .build();
    }

    InetSocketAddress address() {
        return address;
    }

    Duration timeout() {
        return options.client().timeout();
    }

    /** The block size as the Block1 and Block2 options give it. */
    int szx() {
        return BlockOption.size2Szx(options.blockSize());
    }

    Request request(Code method, String resource) {
        Request request = new Request(method);
        request.getOptions().addUriPath(resource);
        return addressed(request);
    }

    /** Sent only once, because the client repeats a link request under a new sequence. */
    Request linkRequest(Code method, String resource, byte[] frame) {
        Request request = request(method, resource);
        request.setPayload(frame).setReliabilityLayerParameters(noRetransmission);
        return request;
    }

    /** Of the kind that Californium keeps apart for observations. */
    Token observationToken() {
        return tokens.createToken(TokenGenerator.Scope.LONG_TERM);
    }

    Request ping() {
        Request ping = addressed(Request.newPing());
        ping.setToken(Token.EMPTY);
        return ping;
    }

    void send(Request request) {
        node.endpoint().sendRequest(request);
    }

    /** Calls one of the two, once, unless the node closes first. */
    void ask(Request request, Duration wait, Consumer<Response> answered, Runnable unanswered) {
        Future<?> deadline = node.after(wait, request::cancel);
        AtomicBoolean ended = new AtomicBoolean();
        Consumer<Runnable> end = outcome -> {
            if (ended.compareAndSet(false, true)) {
                deadline.cancel(false);
                node.execute(outcome);
            }
        };
        request.addMessageObserver(new MessageObserverAdapter() {
            @Override
            public void onResponse(Response response) {
                end.accept(() -> answered.accept(response));
            }

            @Override
            public void onCancel() {
                end.accept(unanswered);
            }

            @Override
            protected void failed() {
                end.accept(unanswered);
            }
        });
        send(request);
    }

    private Request addressed(Request request) {
        request.setDestinationContext(new AddressEndpointContext(address));
        return request;
    }
}
