package org.ubipri.prisec.gateway.coap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.BAD_REQUEST;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CHANGED;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CONTINUE;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.METHOD_NOT_ALLOWED;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.NOT_FOUND;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.REQUEST_ENTITY_INCOMPLETE;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.REQUEST_ENTITY_TOO_LARGE;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.SERVICE_UNAVAILABLE;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.UNAUTHORIZED;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.CoapHome;
import org.ubipri.prisec.gateway.testing.CoapPeer;
import org.ubipri.prisec.gateway.testing.OnCoapHome;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** POST /ps and POST /link, as a client written from the protocol sees them. */
class PublishTest extends OnCoapHome {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void passesTheEnvelopeByteForByteAndRetainsOnlyB1(boolean retained) throws Exception {
        String name = "kept-" + retained;
        CoapPeer peer = home.peer();
        byte[] envelope = peer.envelope("home/" + name, retained, text("21.5"));
        BlockingQueue<byte[]> early = subscribe("home/" + name);

        assertThat(peer.post(envelope, "ps", "home", name).getCode()).isEqualTo(CHANGED);

        assertThat(CoapHome.next(early)).isEqualTo(envelope);
        BlockingQueue<byte[]> late = subscribe("home/" + name);
        home.publish("home/" + name, text("later"));
        assertThat(CoapHome.next(late)).isEqualTo(retained ? envelope : text("later"));
    }

    @Test
    void aRetransmissionIsAnsweredAgainAndPublishedOnce() throws Exception {
        CoapPeer peer = home.peer();
        Request request = peer.request(Code.POST, peer.envelope("home/once", false, text(1)), "ps", "home", "once");

        assertThat(peer.ask(request).getCode()).isEqualTo(CHANGED);
        assertThat(peer.ask(request).getCode()).isEqualTo(CHANGED);
        assertThat(home.counted("coap_to_mqtt", "delivered")).isEqualTo(1);

        Request sameId = peer.request(Code.POST, text("clear"), "ps", "home", "once");
        sameId.setMID(request.getMID());
        assertThat(peer.ask(sameId).getCode()).isEqualTo(UNAUTHORIZED);
    }

    @Test
    void turnsAwayWhatTheKeyServiceDoesNotVouchFor() throws Exception {
        DeviceSecrets device = home.enrol(AccessLevel.GUEST);
        CoapPeer peer = home.peer(device);
        byte[] envelope = peer.envelope("home/door", false, text("open"));
        byte[] flipped = envelope.clone();
        flipped[flipped.length - 1] ^= 1;

        for (byte[] bad : List.of(flipped, Arrays.copyOf(envelope, 5), text("open"), new byte[0])) {
            assertTurnedAway(peer.post(bad, "ps", "home", "door"));
        }
        assertTurnedAway(peer.post(envelope, "ps", "home", "window"));
        assertTurnedAway(peer.post(envelope, "link"));
        home.setLevel(device, AccessLevel.BLOCKED);
        assertTurnedAway(peer.post(envelope, "ps", "home", "door"));

        assertThat(home.counted("coap_to_mqtt", "unauthorized")).isEqualTo(6);
        assertThat(home.counted("coap_to_mqtt", "delivered")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ps", "ps|", "ps|a/b", "ps|a|.", "ps|a|..|b", "ps|a|+", "ps|#", "ps|$SYS", "ps|a|\uFFFD"})
    void refusesAPathThatIsNoTopic(String path) throws Exception {
        Response response = home.peer().post(noise(20), path.split("\\|", -1));

        assertThat(response.getCode()).isEqualTo(BAD_REQUEST);
        assertThat(response.getPayloadString()).containsAnyOf("segment", "topic");
    }

    @Test
    void knowsOnlyItsOwnResources() throws Exception {
        CoapPeer peer = home.peer();

        assertThat(peer.post(noise(1), "other").getCode()).isEqualTo(NOT_FOUND);
        assertThat(peer.ask(peer.request(Code.PUT, noise(1), "link")).getCode()).isEqualTo(METHOD_NOT_ALLOWED);
        assertThat(peer.ask(peer.request(Code.PUT, noise(1), "ps", "a")).getCode())
                .isEqualTo(METHOD_NOT_ALLOWED);
    }

    @Test
    void refusesABodyOneByteOverTheLimit() throws Exception {
        CoapPeer peer = home.peer();
        Request atLimit = block(peer, 0, true, 1024);
        atLimit.getOptions().setSize1(Envelope.MAX_BYTES);
        Request announced = block(peer, 0, true, 1024);
        announced.getOptions().setSize1(Envelope.MAX_BYTES + 1);
        Request unannounced = block(peer, Envelope.MAX_BYTES / 1024, false, Envelope.MAX_BYTES % 1024 + 1);

        assertThat(peer.ask(atLimit).getCode()).isEqualTo(CONTINUE);
        for (Request over : List.of(announced, unannounced)) {
            Response response = peer.ask(over);
            assertThat(response.getCode()).isEqualTo(REQUEST_ENTITY_TOO_LARGE);
            assertThat(response.getOptions().getSize1()).isEqualTo(Envelope.MAX_BYTES);
        }
    }

    @Test
    void halfSentBodiesShareOneAllowanceAndTheLongestSilentGoes() throws Exception {
        CoapLimits usual = CoapLimits.standard();
        home.serve(new CoapLimits(
                100_000, usual.queuedBytes(), 10, 10, usual.ackTimeout(), usual.stall(), usual.idle(), usual.away()));
        CoapPeer silent = home.peer();
        CoapPeer busy = home.peer();
        assertThat(sendBlock(silent, 0)).isEqualTo(CONTINUE);

        for (int i = 0; i < 20; i++) {
            assertThat(sendBlock(busy, i)).isEqualTo(CONTINUE);
            assertThat(sendBlock(home.peer(), 0)).isEqualTo(CONTINUE);
        }

        assertThat(sendBlock(silent, 1)).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
        int blocks = 20;
        while (blocks < 100 && sendBlock(busy, blocks) == CONTINUE) {
            blocks++;
        }
        assertThat(blocks).isBetween(80, 97);
        assertThat(sendBlock(busy, blocks)).isIn(REQUEST_ENTITY_INCOMPLETE, SERVICE_UNAVAILABLE);
        home.client().publish("home/after", noise(5000));
    }

    @Test
    void aPortInUseIsOneLine() {
        assertThatThrownBy(() -> CoapGateway.start(
                        Brokers.loopback(home.port()),
                        home.keys,
                        home.handlers,
                        home.broker,
                        home.queues(),
                        new SimpleMeterRegistry(),
                        CoapLimits.standard()))
                .isInstanceOf(PrisecException.class)
                .hasMessageContainingAll("UDP port " + home.port(), "--coap-port")
                .hasMessageNotContaining("\n");
    }

    private static ResponseCode sendBlock(CoapPeer peer, int number) throws IOException {
        return peer.ask(block(peer, number, true, 1024)).getCode();
    }

    private static Request block(CoapPeer peer, int number, boolean more, int length) {
        Request request = peer.request(Code.POST, noise(length), "ps", "home", "large");
        request.getOptions().setBlock1(6, more, number);
        return request;
    }

    private static BlockingQueue<byte[]> subscribe(String filter) {
        BlockingQueue<byte[]> payloads = new LinkedBlockingQueue<>();
        home.closeLater(home.broker.subscribe(TopicFilter.parse(filter), (topic, payload) -> payloads.add(payload)));
        return payloads;
    }

    private static void assertTurnedAway(Response response) {
        assertThat(response.getCode()).isEqualTo(UNAUTHORIZED);
        assertThat(response.getPayload()).isEmpty();
    }
}
