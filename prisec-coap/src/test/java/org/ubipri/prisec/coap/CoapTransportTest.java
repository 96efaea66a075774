package org.ubipri.prisec.coap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.CoapEndpoint;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.elements.config.SystemConfig;
import org.eclipse.californium.elements.config.UdpConfig;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.spi.transport.Transport.Outcome;

/** Link requests and publications, against a server that the test speaks for. */
class CoapTransportTest {
    private final RecordingListener listener = new RecordingListener();

    @AutoClose
    private ScriptedServer server;

    @AutoClose
    private CoapTransport transport;

    @BeforeEach
    void connect() throws IOException {
        server = new ScriptedServer();
        transport = new CoapTransport(
                server.address(),
                CoapOptions.defaults()
                        .withBlockSize(32)
                        .withClient(ClientOptions.defaults().withTimeout(Duration.ofMinutes(1))));
        transport.connect(listener);
    }

    @Test
    void aLinkRequestBringsItsReplyOrIsReportedAsUnauthorized() throws Exception {
        transport.request("one".getBytes(UTF_8));
        Request request = server.next();
        server.answer(ScriptedServer.response(ResponseCode.CHANGED, "reply", options -> {}));

        assertThat(request.getCode()).isEqualTo(Code.POST);
        assertThat(request.getOptions().getUriPath()).containsExactly("link");
        assertThat(listener.next()).isEqualTo("frame reply");

        transport.request("two".getBytes(UTF_8));
        server.next();
        server.answer(new Response(ResponseCode.UNAUTHORIZED));

        assertThat(listener.next()).isEqualTo("unauthorized two");
    }

    @ParameterizedTest
    @CsvSource({
        "CHANGED, DELIVERED",
        "REQUEST_ENTITY_TOO_LARGE, TOO_LARGE",
        "NOT_IMPLEMENTED, NO_BROKER",
        "SERVICE_UNAVAILABLE, LOST",
        "UNAUTHORIZED, UNAUTHORIZED",
        "FORBIDDEN, REFUSED"
    })
    void theResponseCodeGivesAPublicationsOutcome(ResponseCode code, Outcome.Kind kind) throws Exception {
        CompletableFuture<Outcome> outcome = publish("a".repeat(32));
        Request request = server.next();
        server.answer(new Response(code));

        assertThat(outcome.get(1, MINUTES).kind).isEqualTo(kind);
        assertThat(request.getOptions().getUriPath()).containsExactly("ps", "home", "", "küche");
        assertThat(request.getOptions().hasBlock1()).isFalse();
    }

    @Test
    void aRefusalOfARetransmissionLeavesTheOutcomeUnknown() throws Exception {
        CompletableFuture<Outcome> outcome = publish("a");
        assertThat(server.nextDatagram().getMID())
                .isEqualTo(server.nextDatagram().getMID());
        server.answer(new Response(ResponseCode.UNAUTHORIZED));

        assertThat(outcome.get(1, MINUTES)).isSameAs(Outcome.LOST);
    }

    @Test
    void anUploadGoesOnInTheSmallerBlocksThatTheServerAsksFor() throws Exception {
        CompletableFuture<Outcome> outcome = publish("a".repeat(32) + "b".repeat(16) + "c");
        List<String> blocks = new ArrayList<>();
        for (ResponseCode code : List.of(ResponseCode.CONTINUE, ResponseCode.CONTINUE, ResponseCode.CHANGED)) {
            Request block = server.next();
            OptionSet sent = block.getOptions();
            blocks.add(sent.getBlock1().getOffset() + " " + sent.getBlock1().isM() + " " + sent.getSize1() + " "
                    + block.getPayloadString());
            server.answer(ScriptedServer.response(code, "", options -> options.setBlock1(0, true, 0)));
        }

        assertThat(blocks)
                .containsExactly("0 true 49 " + "a".repeat(32), "32 true null " + "b".repeat(16), "48 false null c");
        assertThat(outcome.get(1, MINUTES)).isSameAs(Outcome.DELIVERED);
    }

    @Test
    void successBeforeTheLastBlockIsNoDelivery() throws Exception {
        CompletableFuture<Outcome> outcome = publish("a".repeat(33));
        server.next();
        server.answer(new Response(ResponseCode.CHANGED));

        assertThat(outcome.get(1, MINUTES)).isSameAs(Outcome.LOST);
    }

    @Test
    void closingEndsAnUnansweredPublication() throws Exception {
        CompletableFuture<Outcome> outcome = publish("a");
        server.next();
        transport.close();

        assertThat(outcome).isCompletedWithValue(Outcome.LOST);
    }

    @Test
    void californiumsOwnBlockwiseLayerPutsAnUploadTogether() throws Exception {
        Configuration config =
                new Configuration(SystemConfig.DEFINITIONS, CoapConfig.DEFINITIONS, UdpConfig.DEFINITIONS);
        CoapEndpoint endpoint = new CoapEndpoint.Builder()
                .setConfiguration(config)
                .setInetSocketAddress(ScriptedServer.ANY_PORT)
                .build();
        CompletableFuture<byte[]> body = new CompletableFuture<>();
        CoapServer stock = new CoapServer(config);
        stock.addEndpoint(endpoint);
        stock.add(new CoapResource("ps").add(new CoapResource("a") {
            @Override
            public void handlePOST(CoapExchange exchange) {
                body.complete(exchange.getRequestPayload());
                exchange.respond(ResponseCode.CHANGED);
            }
        }));
        stock.start();
        byte[] envelope = new byte[5000];
        new Random(1).nextBytes(envelope);
        CompletableFuture<Outcome> outcome = new CompletableFuture<>();
        CoapTransport client = new CoapTransport(endpoint.getAddress(), CoapOptions.defaults());
        try {
            client.connect(listener);
            client.publish("a", envelope, false, outcome::complete);

            assertThat(outcome.get(1, MINUTES)).isSameAs(Outcome.DELIVERED);
            assertThat(body.join()).isEqualTo(envelope);
        } finally {
            client.close();
            stock.destroy();
        }
    }

    private CompletableFuture<Outcome> publish(String envelope) {
        CompletableFuture<Outcome> outcome = new CompletableFuture<>();
        transport.publish("home//küche", envelope.getBytes(UTF_8), false, outcome::complete);
        return outcome;
    }
}
