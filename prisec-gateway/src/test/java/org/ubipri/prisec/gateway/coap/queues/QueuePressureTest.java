package org.ubipri.prisec.gateway.coap.queues;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.coap.spi.Notification;
import org.ubipri.prisec.coap.spi.QueueState;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;
import org.ubipri.prisec.gateway.testing.CoapPeer;
import org.ubipri.prisec.gateway.testing.OnCoapHome;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;

/** What readers get while queues are full, and who pays for the space. */
class QueuePressureTest extends OnCoapHome {
    private static final CoapLimits USUAL = CoapLimits.standard();

    @Test
    void aQueueThatOverflowsDuringEveryRoundTripStillDelivers() throws Exception {
        serve(USUAL.queuedBytes(), 2);
        CoapPeer peer = home.peer();
        peer.listen("home/busy");
        home.publish("home/busy", text(0));
        Response onItsWay = peer.next();

        for (int round = 1; round <= 5; round++) {
            int dropped = round;
            home.publish("home/busy", text("lost"), text(round));
            eventually().until(() -> home.counted("mqtt_to_coap", "dropped") == dropped);
            peer.acknowledge(onItsWay);
            onItsWay = peer.next();

            assertThat(Notification.parse(onItsWay.getPayload()).frame()).isEqualTo(text(round));
            assertThat(peer.queue().dropped()).isEqualTo(round);
        }
        peer.acknowledge(onItsWay);
        assertThat(peer.hasMore()).isFalse();
    }

    @Test
    void aGapWithNoMessageAfterItComesOnAHint() throws Exception {
        serve(1, 10);
        CoapPeer peer = home.peer();
        Response reply = peer.ask(peer.fetch(peer.sealedListen("home/last")));
        home.publish("home/last", text(1));
        eventually().until(() -> home.counted("mqtt_to_coap", "dropped") == 1);

        peer.acknowledge(reply);

        assertThat(peer.take().isHint()).isTrue();
        assertThat(peer.queue().dropped()).isEqualTo(1);
    }

    @Test
    void aDeviceWithManyQueuesPaysBeforeAnotherWithOne() throws Exception {
        serve(30L * QueueSpace.ENTRY_BYTES, 100);
        CoapPeer modest = home.peer();
        Response reply = modest.ask(modest.fetch(modest.sealedListen("home/shared")));
        CoapPeer greedy = home.peer();
        for (int run = 0; run < 8; run++) {
            greedy.startNewRun();
            greedy.ask(greedy.fetch(greedy.sealedListen("home/shared")));
        }
        for (int i = 0; i < 10; i++) {
            home.publish("home/shared", text(i));
        }
        eventually().until(() -> home.counted("mqtt_to_coap", "dropped") >= 9 * 10 - 30);

        modest.acknowledge(reply);

        for (int i = 0; i < 10; i++) {
            assertThat(modest.take().frame()).isEqualTo(text(i));
        }
    }

    @Test
    void aQueueThatWasOnlyEverRefusedGoesWithItsObserver() throws Exception {
        CoapPeer peer = home.peer(home.enrol(AccessLevel.BLOCKED));
        serveWithQuickQuestions();
        peer.listen("home/#");

        peer.answer(CoAP.Type.RST, peer.next());

        eventually().until(() -> home.queueDirectories().isEmpty());
    }

    @Test
    void aReaderThatLeavesWhileItIsBlockedKeepsItsQueue() throws Exception {
        serveWithQuickQuestions();
        DeviceSecrets device = home.enrol(AccessLevel.GUEST);
        CoapPeer peer = home.peer(device);
        peer.listen("home/brief");
        QueueState first = peer.queue();
        home.setLevel(device, AccessLevel.BLOCKED);
        CoapPeer blocked = home.peer(device);
        blocked.listen("home/brief");
        blocked.answer(CoAP.Type.RST, blocked.next());
        eventually().until(() -> home.observers() == 0);
        // Its question shows that a sweep has run since.
        CoapPeer witness = home.peer();
        witness.listen("home/witness");
        witness.take();

        home.setLevel(device, AccessLevel.GUEST);
        home.publish("home/brief", text(1));
        CoapPeer back = home.peer(device);
        back.listen("home/brief");

        assertThat(back.queue()).isEqualTo(first);
        eventually().until(() -> !back.take().isHint());
    }

    /** Each sweep asks every observer whether it is there. */
    private static void serveWithQuickQuestions() {
        home.serve(new CoapLimits(
                USUAL.uploadBytes(),
                USUAL.queuedBytes(),
                10,
                10,
                USUAL.ackTimeout(),
                USUAL.stall(),
                Duration.ofMillis(1),
                USUAL.away()));
    }

    private static void serve(long queuedBytes, int queued) {
        home.serve(new CoapLimits(
                USUAL.uploadBytes(),
                queuedBytes,
                queued,
                10,
                USUAL.ackTimeout(),
                USUAL.stall(),
                USUAL.idle(),
                USUAL.away()));
    }
}
