package org.ubipri.prisec.gateway.coap.blockwise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CHANGED;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CONTENT;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.NOT_FOUND;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.SERVICE_UNAVAILABLE;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.UNAUTHORIZED;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.gateway.coap.exchange.AuthenticatedPeers;
import org.ubipri.prisec.gateway.reports.ReportService;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.CoapHome;
import org.ubipri.prisec.gateway.testing.OnCoapHome;
import org.ubipri.prisec.gateway.testing.RawCoap;
import org.ubipri.prisec.keys.spi.link.HeapPlan;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.LinkRequest.Listen;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.suite.Suite;

/** Requests that pile up while the store is held still. */
class OverloadTest extends OnCoapHome {
    private final CompletableFuture<Void> storeMoves = new CompletableFuture<>();

    @AfterEach
    void letTheStoreGo() {
        storeMoves.complete(null);
    }

    @Test
    void oneAddressGetsAShareOfTheQueueAndThen503() throws Exception {
        RawCoap noisy = socket();
        RawCoap quiet = socket();
        holdTheStore();

        fillShareOf(noisy);
        Response refusal = noisy.post(forged(), "link");
        assertThat(refusal.getCode()).isEqualTo(SERVICE_UNAVAILABLE);
        assertThat(refusal.getOptions().getMaxAge()).isEqualTo(1);
        assertThat(refusal.getPayloadString()).contains("limit of waiting requests");
        queue(quiet, forged());

        storeMoves.complete(null);
        assertThat(quiet.next().getCode()).isEqualTo(UNAUTHORIZED);
    }

    @Test
    void strangersOnManyPortsLeaveADeviceItsPlaces() throws Exception {
        DeviceSecrets secrets = home.enrol(AccessLevel.GUEST);
        RawCoap device = socket();
        assertThat(device.post(listen(secrets, 1), "link").getCode()).isEqualTo(CHANGED);
        holdTheStore();

        for (int i = 0; i < Uploads.MAX_WAITING / Uploads.MAX_WAITING_OF_ONE; i++) {
            fillShareOf(socket());
        }
        assertThat(socket().post(forged(), "link").getCode()).isEqualTo(SERVICE_UNAVAILABLE);
        Request observe = device.request(Code.FETCH, listen(secrets, 2), "ps").setObserve();
        device.send(observe);
        assertThat(device.post(new byte[0], "nothing").getCode()).isEqualTo(NOT_FOUND);

        storeMoves.complete(null);
        assertThat(device.next().getCode()).isEqualTo(CONTENT);
    }

    @Test
    void oneSenderGetsAShareOfTheQueueForReports() {
        holdTheStore();
        ReportService desk = home.handlers.reports();

        List<CompletableFuture<?>> flood = Stream.<CompletableFuture<?>>generate(() -> desk.offer("noisy", forged()))
                .limit(10_000)
                .toList();
        CompletableFuture<?> quiet = desk.offer("quiet", forged());

        assertThat(flood.get(9999)).isCompletedExceptionally();
        storeMoves.complete(null);
        assertThat(quiet).succeedsWithin(CoapHome.PATIENCE);
    }

    @Test
    void aForgeryInAnOscoreDevicesNameDoesNotWaitForTheStore() throws Exception {
        String device = home.enrol(AccessLevel.GUEST).device();
        long number = home.keys
                .administer("test", site -> site.issueOscore(device, Suite.AES_128_GCM))
                .context()
                .number();
        RawCoap forger = socket();
        Request forgery = forger.request(Code.POST, noise(40));
        forgery.getOptions().setOscore(new byte[] {9, 1, (byte) number});
        assertThat(forger.ask(forgery).getPayloadString()).isEqualTo("Decryption failed");

        holdTheStore();

        assertThat(forger.ask(forgery).getPayloadString()).isEqualTo("Decryption failed");
    }

    @Test
    void aDeviceWithManySocketsDoesNotHaveAnotherForgotten() {
        AuthenticatedPeers known = new AuthenticatedPeers();
        known.note(Brokers.loopback(1), "quiet");

        for (int i = 0; i <= HeapPlan.OF_THIS_PROCESS.rows(); i++) {
            known.note(InetSocketAddress.createUnresolved("peer-" + (i >> 16), i & 0xffff), "noisy");
        }

        assertThat(known.deviceAt(Brokers.loopback(1))).isEqualTo("quiet");
    }

    private void holdTheStore() {
        CompletableFuture<Void> held = new CompletableFuture<>();
        new Thread(() -> home.keys.administer("test", site -> {
                    held.complete(null);
                    storeMoves.join();
                    return true;
                }))
                .start();
        held.join();
    }

    private static void fillShareOf(RawCoap socket) throws IOException {
        for (int i = 0; i < Uploads.MAX_WAITING_OF_ONE; i++) {
            queue(socket, forged());
        }
    }

    /** The answer to a second request shows that the first has been read, and has got none. */
    private static void queue(RawCoap socket, byte[] frame) throws IOException {
        socket.send(socket.request(Code.POST, frame, "link"));
        assertThat(socket.post(new byte[0], "nothing").getCode()).isEqualTo(NOT_FOUND);
    }

    private static RawCoap socket() throws IOException {
        return home.closeLater(new RawCoap(home.port()));
    }

    /** In the name of a device that does not exist. */
    private static byte[] forged() {
        return Arrays.copyOf(new byte[] {(byte) 0xB2, 0x7f}, 30);
    }

    private static byte[] listen(DeviceSecrets device, int sequence) {
        return device.linkCipher()
                .sealRequest(
                        new RequestHeader(device.number(), 1, sequence), new Listen("home/#", Abilities.TAGS).encode());
    }
}
