package org.ubipri.prisec.gateway.coap.observe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.REQUEST_ENTITY_INCOMPLETE;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.TOO_MANY_REQUESTS;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.UNAUTHORIZED;

import java.io.IOException;
import java.time.Duration;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.coap.spi.Notification;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;
import org.ubipri.prisec.gateway.testing.CoapPeer;
import org.ubipri.prisec.gateway.testing.OnCoapHome;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.LinkReply;

/** FETCH /ps, as a client written from the protocol sees it. */
class ObserveTest extends OnCoapHome {
    private static final CoapLimits USUAL = CoapLimits.standard();

    @Test
    void aReplayedListenRegistersNothing() throws Exception {
        CoapPeer owner = home.peer();
        CoapPeer other = home.peer();
        byte[] listen = owner.sealedListen("home/replay");
        owner.acknowledge(owner.ask(owner.fetch(listen)));

        Response replayed = other.ask(other.fetch(listen));

        assertThat(replayed.getCode()).isEqualTo(UNAUTHORIZED);
        assertThat(replayed.getPayload()).isEmpty();
        assertThat(other.ask(other.fetch(noise(30))).getCode()).isEqualTo(UNAUTHORIZED);
        home.publish("home/replay", text(1));
        assertThat(owner.take().frame()).isEqualTo(text(1));
        assertThat(other.hasMore()).isFalse();
    }

    @Test
    void nothingFollowsUntilTheOneBeforeIsAcknowledged() throws Exception {
        CoapPeer peer = home.peer();
        Response reply = peer.ask(peer.fetch(peer.sealedListen("home/turns")));
        home.publish("home/turns", text(1), new byte[0], text(2));

        assertThat(peer.hasMore()).isFalse();
        peer.acknowledge(reply);
        Response first = peer.next();
        assertThat(first.getPayloadString()).isEqualTo("\nhome/turns1");
        assertThat(peer.hasMore()).isFalse();
        peer.acknowledge(first);
        assertThat(peer.take().frame()).isEqualTo(text(2));
    }

    @Test
    void aRefreshLosesAndRepeatsNothing() throws Exception {
        home.broker.publish("home/refresh", text("retained"), true).join();
        CoapPeer peer = home.peer();
        peer.listen("home/refresh");
        assertThat(peer.take().frame()).isEqualTo(text("retained"));
        home.publish("home/refresh", text(1), text(2));
        Response onItsWay = peer.next();

        peer.listen("home/refresh");
        peer.acknowledge(onItsWay);

        Response second = peer.next();
        assertThat(second.getPayloadString()).endsWith("2");
        assertThat(second.getToken()).isNotEqualTo(onItsWay.getToken());
        assertThat(home.observers()).isEqualTo(1);
    }

    @Test
    void aRefreshFromANewAddressGetsWhatTheOldOneNeverAcknowledged() throws Exception {
        DeviceSecrets device = home.enrol(AccessLevel.GUEST);
        CoapPeer before = home.peer(device);
        before.listen("home/moved");
        home.publish("home/moved", text(1), text(2));
        before.next();

        CoapPeer after = home.peer(device);
        after.listen("home/moved");

        assertThat(after.take().frame()).isEqualTo(text(1));
        assertThat(after.take().frame()).isEqualTo(text(2));
    }

    @Test
    void aRefusedListenerGetsAHintAndTheRetainedValueOnEntry() throws Exception {
        CoapPeer writer = home.peer();
        byte[] retained = writer.envelope("home/entry/value", true, text("21.5"));
        writer.post(retained, "ps", "home", "entry", "value");
        DeviceSecrets visitor = home.enrol(AccessLevel.BLOCKED);
        CoapPeer peer = home.peer(visitor);
        assertThat(peer.listen("home/entry/#")).isEqualTo(new LinkReply.Refused(Reason.DENIED));
        home.publish("home/entry/event", text("before"));
        eventually().until(() -> home.counted("mqtt_to_coap", "unauthorized") == 1);

        home.setLevel(visitor, AccessLevel.GUEST);

        assertThat(peer.take().isHint()).isTrue();
        assertThat(peer.take().frame()).isEqualTo(retained);
        home.publish("home/entry/event", text("after"));
        assertThat(peer.take().frame()).isEqualTo(text("after"));
    }

    @Test
    void hintsGoFirstAndRightsAreCheckedWhenAMessageIsSent() throws Exception {
        DeviceSecrets device = home.enrol(AccessLevel.GUEST);
        CoapPeer peer = home.peer(device);
        peer.listen("home/queued");
        home.publish("home/queued", text(1), text(2), text(3));
        Response first = peer.next();

        home.setLevel(device, AccessLevel.BLOCKED);
        home.setLevel(device, AccessLevel.GUEST);
        peer.acknowledge(first);
        assertThat(peer.take().isHint()).isTrue();
        Response second = peer.next();
        assertThat(second.getPayloadString()).endsWith("2");

        home.setLevel(device, AccessLevel.BLOCKED);
        peer.acknowledge(second);
        assertThat(peer.take().isHint()).isTrue();
        eventually().until(() -> home.counted("mqtt_to_coap", "unauthorized") == 1);
        assertThat(peer.hasMore()).isFalse();
    }

    @Test
    void largeNotificationsToOneSocketTakeTurns() throws Exception {
        CoapPeer peer = home.peer();
        peer.listen("home/turn/1");
        peer.listen("home/turn/2");
        home.publish("home/turn/1", noise(1500));
        Response first = peer.next();
        peer.acknowledge(first);
        home.publish("home/turn/2", noise(1600));

        assertThat(peer.hasMore()).isFalse();
        assertThat(peer.ask(laterBlock(peer, 2)).getCode()).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
        Request last = laterBlock(peer, 1);
        byte[] end = new Notification("home/turn/1", noise(1500)).slice(1024, 1024);
        assertThat(peer.ask(last).getPayload()).isEqualTo(end);
        assertThat(peer.next().getOptions().getSize2()).isEqualTo(1612);
        assertThat(peer.ask(last).getPayload()).as("a retransmission").isEqualTo(end);
    }

    @Test
    void aClientThatNeverFetchesBlocksIsToldAndGetsTheNext() throws Exception {
        serve(USUAL.queuedBytes(), 10, USUAL.ackTimeout(), Duration.ofMillis(1), USUAL.idle());
        CoapPeer peer = home.peer();
        peer.listen("home/stall");
        home.publish("home/stall", noise(5000), text("next"));

        for (int offer = 0; offer < 3; offer++) {
            Response first = peer.next();
            assertThat(first.getOptions().getSize2()).isEqualTo(5011);
            peer.acknowledge(first);
        }

        assertThat(peer.take().frame()).isEqualTo(text("next"));
        assertThat(peer.queue().dropped()).isEqualTo(1);
        assertThat(home.counted("mqtt_to_coap", "dropped")).isEqualTo(1);
    }

    @Test
    void aLargeMessageIsSentAgainUntilItsReceiptComes() throws Exception {
        serve(USUAL.queuedBytes(), 10, USUAL.ackTimeout(), Duration.ofSeconds(2), USUAL.idle());
        CoapPeer peer = home.peer().sendingTheQueueOption();
        peer.listen("home/receipt");
        home.publish("home/receipt", noise(1500), text("next"));
        peer.acknowledge(peer.next());
        peer.ask(laterBlock(peer, 1));

        Response again = peer.next();
        assertThat(again.getOptions().getSize2()).isEqualTo(1513);
        peer.acknowledge(again);
        peer.ask(laterBlock(peer, 1));
        Request receipt = peer.request(Code.FETCH, new byte[0], "ps");
        receipt.getOptions().addETag(again.getOptions().getETags().get(0));

        assertThat(peer.ask(receipt).getCode()).isEqualTo(CoAP.ResponseCode.VALID);
        assertThat(peer.take().frame()).isEqualTo(text("next"));
    }

    @Test
    void aFullQueueLosesItsOldest() throws Exception {
        serve(USUAL.queuedBytes(), 2, USUAL.ackTimeout(), USUAL.stall(), USUAL.idle());
        CoapPeer peer = home.peer();
        Response reply = peer.ask(peer.fetch(peer.sealedListen("home/full")));
        home.publish("home/full", text(1), text(2), text(3), text(4));
        eventually().until(() -> home.counted("mqtt_to_coap", "dropped") == 2);

        peer.acknowledge(reply);

        assertThat(peer.take().frame()).isEqualTo(text(3));
        assertThat(peer.queue().dropped()).isEqualTo(2);
        assertThat(peer.take().frame()).isEqualTo(text(4));
    }

    @Test
    void whenAllQueuesAreFullTheLongestPays() throws Exception {
        serve(23_000, 100, USUAL.ackTimeout(), USUAL.stall(), USUAL.idle());
        CoapPeer modest = home.peer();
        Response reply = modest.ask(modest.fetch(modest.sealedListen("home/modest")));
        CoapPeer greedy = home.peer();
        greedy.ask(greedy.fetch(greedy.sealedListen("home/greedy")));
        home.publish("home/modest", text(1));
        home.publish("home/greedy", noise(4000), noise(4000), noise(4000), noise(4000));

        eventually().until(() -> home.counted("mqtt_to_coap", "dropped") == 2);
        modest.acknowledge(reply);
        assertThat(modest.take().frame()).isEqualTo(text(1));
    }

    @Test
    void aDeviceHasOnlySoManyObservers() throws Exception {
        serve(USUAL.queuedBytes(), 10, USUAL.ackTimeout(), USUAL.stall(), USUAL.idle());
        CoapPeer peer = home.peer();
        peer.listen("home/1");
        peer.listen("home/2");

        assertThat(peer.ask(peer.fetch(peer.sealedListen("home/3"))).getCode()).isEqualTo(TOO_MANY_REQUESTS);
        assertThat(peer.listen("home/2")).isInstanceOf(LinkReply.Ok.class);
    }

    @Test
    void aResetEndsTheObservation() throws Exception {
        CoapPeer peer = observing("home/reset");
        home.publish("home/reset", text(1));

        peer.answer(CoAP.Type.RST, peer.next());

        eventually().until(() -> home.observers() == 0);
    }

    @Test
    void aSilentObserverGoesAwayEvenIfNothingIsPublished() throws Exception {
        serve(USUAL.queuedBytes(), 10, Duration.ofMillis(100), USUAL.stall(), Duration.ofMillis(1));
        CoapPeer peer = home.peer();
        peer.listen("home/silent");

        assertThat(Notification.isHint(peer.next().getPayload())).isTrue();
        eventually().until(() -> home.observers() == 0);
    }

    @Test
    void revokedCredentialsEndTheObservation() throws Exception {
        DeviceSecrets device = home.enrol(AccessLevel.GUEST);
        CoapPeer peer = home.peer(device);
        peer.listen("home/revoked");

        home.keys.administer("test", site -> site.credentials().revoke(device.device()));

        Response last = peer.next();
        while (last.isSuccess()) {
            last = peer.next();
        }
        assertThat(last.getCode()).isEqualTo(UNAUTHORIZED);
        eventually().until(() -> home.observers() == 0);
    }

    private static CoapPeer observing(String filter) throws IOException, BadFrameException {
        CoapPeer peer = home.peer();
        peer.listen(filter);
        assertThat(home.observers()).isEqualTo(1);
        return peer;
    }

    private static Request laterBlock(CoapPeer peer, int number) {
        Request request = peer.request(Code.FETCH, new byte[0], "ps");
        request.getOptions().setBlock2(6, false, number);
        return request;
    }

    private static void serve(long queuedBytes, int queued, Duration ackTimeout, Duration stall, Duration idle) {
        home.serve(new CoapLimits(USUAL.uploadBytes(), queuedBytes, queued, 2, ackTimeout, stall, idle, USUAL.away()));
    }
}
