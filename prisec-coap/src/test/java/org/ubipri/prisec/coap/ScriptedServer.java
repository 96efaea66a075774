package org.ubipri.prisec.coap;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.deduplication.NoDeduplicator;
import org.eclipse.californium.core.server.MessageDeliverer;
import org.ubipri.prisec.coap.spi.CoapNode;

/** A Californium server on the loopback address, whose every answer comes from the test. */
final class ScriptedServer implements MessageDeliverer, AutoCloseable {
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final CoapNode node = CoapNode.server(ANY_PORT, Duration.ofSeconds(1), new NoDeduplicator());
    private final BlockingQueue<Exchange> exchanges = new LinkedBlockingQueue<>();
    private Exchange current;

    ScriptedServer() throws IOException {
        node.endpoint().setMessageDeliverer(this);
        node.start();
    }

    InetSocketAddress address() {
        return node.endpoint().getAddress();
    }

    /** Passes over retransmissions of the last request, which a slow machine causes. */
    Request next() throws InterruptedException {
        Request repeated = current == null ? null : current.getRequest();
        Request next;
        do {
            next = nextDatagram();
        } while (repeated != null && next.getMID() == repeated.getMID());
        return next;
    }

    Request nextDatagram() throws InterruptedException {
        current = exchanges.poll(1, MINUTES);
        assertThat(current).as("a request").isNotNull();
        return current.getRequest();
    }

    /** Answers the last request. */
    void answer(Response response) {
        current.sendResponse(response);
    }

    /** Returns once the client has acknowledged it. */
    void sendNotification(Request registration, Response response) {
        node.notify(registration.getSourceContext(), registration.getTokenBytes(), response);
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .atMost(1, MINUTES)
                .until(response::isAcknowledged);
    }

    static Response response(ResponseCode code, String payload, Consumer<OptionSet> options) {
        Response response = new Response(code);
        options.accept(response.setPayload(payload).getOptions());
        return response;
    }

    @Override
    public void deliverRequest(Exchange exchange) {
        exchanges.add(exchange);
    }

    @Override
    public void deliverResponse(Exchange exchange, Response response) {
        throw new AssertionError("the server asks nothing");
    }

    @Override
    public void close() {
        node.close();
    }
}
