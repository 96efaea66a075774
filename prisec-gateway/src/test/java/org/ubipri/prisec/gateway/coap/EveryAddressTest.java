package org.ubipri.prisec.gateway.coap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CHANGED;

import java.io.IOException;
import java.net.BindException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.util.List;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.network.serialization.UdpDataSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.CoapHome;
import org.ubipri.prisec.gateway.testing.CoapPeer;
import org.ubipri.prisec.gateway.testing.OnCoapHome;

/** A server on every address. A {@link CoapPeer}'s socket is connected, so it hears only the address that it asked. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "only there is all of 127.0.0.0/8 local")
class EveryAddressTest extends OnCoapHome {
    @ParameterizedTest
    @ValueSource(strings = {"0.0.0.0", "::"})
    void answersAndNotificationsLeaveFromTheAddressThatWasAsked(String bind) throws Exception {
        home.serveOn(bind);
        for (String host : List.of("127.0.0.2", "127.0.0.1", "127.0.1.1", "::1")) {
            CoapPeer peer = peerOf(host);
            peer.listen("home/everywhere");
            byte[] envelope = peer.envelope("home/everywhere", false, text(host));

            assertThat(peer.post(envelope, "ps", "home", "everywhere").getCode())
                    .isEqualTo(CHANGED);
            assertThat(peer.take().frame()).isEqualTo(envelope);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.2", "127.45.6.7"})
    void theJavaClientReachesAnyLoopbackAddress(String host) throws Exception {
        home.serveOn("0.0.0.0");
        PrisecClient client = home.closeLater(PrisecCoap.connect(
                "coap://" + host + ":" + home.port(), CoapHome.credentialsOf(home.enrol(AccessLevel.GUEST))));
        var messages = CoapHome.subscribe(client, "home/java");

        client.publish("home/java", text(1));

        assertThat(CoapHome.next(messages).payload()).isEqualTo(text(1));
    }

    @Test
    void aRequestToAnAddressWithNoSocketYetIsCarriedOutOnceAndItsRetransmissionAnsweredFromThere() throws Exception {
        home.serveOn("0.0.0.0");
        byte[] datagram = publication();
        InetSocketAddress late = new InetSocketAddress("127.0.0.77", home.port());
        try (DatagramSocket socket = new DatagramSocket(Brokers.loopback(0))) {
            assertThat(answerer(socket, datagram, late)).isNotEqualTo(late);

            eventually().pollInSameThread().until(() -> answerer(socket, datagram, late), late::equals);
        }
        assertThat(home.counted("coap_to_mqtt", "delivered")).isOne();
    }

    @Test
    void aRetransmittedNotificationLeavesFromThereToo() throws Exception {
        home.serveOn("0.0.0.0");
        CoapPeer peer = home.peer();
        byte[] fetch = new UdpDataSerializer().getByteArray(peer.fetch(peer.sealedListen("home/again")));
        InetSocketAddress asked = new InetSocketAddress("127.0.0.2", home.port());
        try (DatagramSocket socket = new DatagramSocket(Brokers.loopback(0))) {
            // The acknowledgement, the reply, and the reply again.
            assertThat(List.of(answerer(socket, fetch, asked), nextSender(socket), nextSender(socket)))
                    .containsOnly(asked);
        }
    }

    @Test
    void theSameBytesToAnotherAddressAreAnotherRequest() throws Exception {
        home.serveOn("0.0.0.0");
        byte[] datagram = publication();
        try (DatagramSocket socket = new DatagramSocket(Brokers.loopback(0))) {
            for (String host : List.of("127.0.0.2", "127.0.0.3")) {
                InetSocketAddress asked = new InetSocketAddress(host, home.port());
                assertThat(answerer(socket, datagram, asked)).isEqualTo(asked);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.0.0.0", "127.0.0.2", "127.9.9.9"})
    void noOtherProgramCanShareThePortUntilTheServerCloses(String host) throws Exception {
        home.serveOn("0.0.0.0");
        InetSocketAddress address = new InetSocketAddress(host, home.port());

        assertThatThrownBy(() -> bindSharing(address)).isInstanceOf(BindException.class);
        home.serve(CoapLimits.standard());
        bindSharing(new InetSocketAddress("127.0.0.2", address.getPort()));
    }

    private static void bindSharing(InetSocketAddress address) throws IOException {
        try (DatagramSocket socket = new DatagramSocket(null)) {
            socket.setReuseAddress(true);
            socket.bind(address);
        }
    }

    private static CoapPeer peerOf(String host) {
        return home.closeLater(new CoapPeer(new InetSocketAddress(host, home.port()), home.enrol(AccessLevel.GUEST)));
    }

    private static byte[] publication() throws Exception {
        CoapPeer peer = home.peer();
        byte[] envelope = peer.envelope("home/once", false, text(1));
        return new UdpDataSerializer().getByteArray(peer.request(Code.POST, envelope, "ps", "home", "once"));
    }

    private static InetSocketAddress answerer(DatagramSocket socket, byte[] datagram, InetSocketAddress to)
            throws IOException {
        socket.setSoTimeout((int) CoapHome.PATIENCE.toMillis());
        socket.send(new DatagramPacket(datagram, datagram.length, to));
        return nextSender(socket);
    }

    private static InetSocketAddress nextSender(DatagramSocket socket) throws IOException {
        DatagramPacket answer = new DatagramPacket(new byte[64], 64);
        socket.receive(answer);
        return (InetSocketAddress) answer.getSocketAddress();
    }
}
