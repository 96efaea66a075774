package org.ubipri.prisec.cli.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CHANGED;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CONTINUE;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.REQUEST_ENTITY_INCOMPLETE;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.SERVICE_UNAVAILABLE;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.UNAUTHORIZED;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.Type;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.RawCoap;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.LinkRequest.Listen;
import org.ubipri.prisec.spi.protocol.LinkRequest.Read;

/** What can be done on the CoAP port without a key, or with a request that was overheard. */
class CoapUnauthenticatedIT extends OnSmallHeap {
    private static final String DELIVERED =
            "prisec_bridge_messages_total{direction=\"coap_to_mqtt\",outcome=\"delivered";
    private static final byte[] BODY = noise(3000);

    @Test
    void halfSentBodiesDisplaceEachOtherAndNeverADevices() throws Exception {
        RawCoap device = udp();
        byte[] envelope = enrol().envelope("home/a", BODY, device);
        RawCoap stranger = udp();
        assertThat(device.ask(device.block("home/a", envelope, 0)).getCode()).isEqualTo(CONTINUE);
        assertThat(stranger.ask(stranger.block("home/a", envelope, 0)).getCode())
                .isEqualTo(CONTINUE);

        beginBodies(HEAP.coapBodyBytes() / 8192 + 1);

        assertThat(stranger.ask(stranger.block("home/a", envelope, 1)).getCode())
                .isEqualTo(REQUEST_ENTITY_INCOMPLETE);
        assertThat(device.ask(device.block("home/a", envelope, 1)).getCode()).isEqualTo(CONTINUE);
        assertThat(device.ask(device.block("home/a", envelope, 2)).getCode()).isEqualTo(CHANGED);
        coap().publish("home/a", BODY);
    }

    @Test
    void aDeviceGetsHalfOfTheMemoryForBodiesAndIsToldSo() throws Exception {
        RawCoap greedy = udp();
        RawCoap other = udp();
        enrol().keyFor("home/a", greedy);
        enrol().keyFor("home/a", other);

        // More than two, in case the first has been silent so long that it gives way.
        Response refusal = announceLargest(greedy, "home/0");
        for (int i = 1; i < 10 && refusal.getCode() == CONTINUE; i++) {
            refusal = announceLargest(greedy, "home/" + i);
        }

        assertThat(refusal.getCode()).isEqualTo(SERVICE_UNAVAILABLE);
        assertThat(refusal.getPayloadString()).contains("limit of memory");
        assertThat(announceLargest(other, "home/0").getCode()).isEqualTo(CONTINUE);
        // A block out of turn ends a body, which leaves the memory to the next test.
        for (RawCoap socket : List.of(greedy, other)) {
            for (int i = 0; i < 10; i++) {
                socket.ask(socket.block("home/" + i, BODY, 2));
            }
        }
    }

    @Test
    void refusalsTakeNoPlaceAmongTheRememberedRequestsWhichAreBounded() throws Exception {
        RawCoap device = udp();
        Request publication =
                device.request(Code.POST, enrol().envelope("home/a", new byte[1], device), "ps", "home", "a");
        device.ask(publication);
        long delivered = metric(DELIVERED);
        long tooMany = HEAP.coapRecentBytes() / 4096;

        RawCoap stranger = udp();
        for (int i = 0; i < tooMany; i++) {
            assertThat(stranger.post(new byte[1], i % 2 == 0 ? "link" : "ps/a").getCode())
                    .isEqualTo(UNAUTHORIZED);
        }
        assertThat(device.ask(publication).getCode()).isEqualTo(CHANGED);
        assertThat(metric(DELIVERED)).isEqualTo(delivered);

        beginBodies(tooMany);
        assertThat(device.ask(publication).getCode()).isEqualTo(CHANGED);
        assertThat(metric(DELIVERED)).isEqualTo(delivered + 1);
    }

    @Test
    void noRefusalIsMuchLongerThanItsRequest() throws Exception {
        RawCoap stranger = udp();
        for (String path : List.of(".well-known/core", "ps", "link", "ps/.", "ps/#", "ps/a")) {
            for (Code method : List.of(Code.GET, Code.POST, Code.FETCH)) {
                for (int variant = 0; variant < 6; variant++) {
                    Request request = stranger.request(method, new byte[0], path.split("/"));
                    switch (variant) {
                        case 1 -> request.getOptions().setObserve(0);
                        case 2 -> request.getOptions().setBlock2(6, false, 1);
                        case 3 -> request.getOptions().setBlock1(6, true, 0);
                        case 4 -> request.getOptions().setSize1(1 << 30);
                        case 5 -> request.getOptions().setOscore(new byte[] {9, 1, 77});
                        default -> request.setType(Type.NON);
                    }
                    assertThat(stranger.ask(request).isError()).isTrue();
                    assertThat(stranger.gain()).as("%s", request).isLessThanOrEqualTo(3);
                }
            }
        }
    }

    @Test
    void garbageGetsShortAnswersAndLeavesNothingInTheLog() throws Exception {
        String log = gateway.log();
        RawCoap stranger = udp();
        Random random = new Random(1);
        byte[] ping = {0x40, 0, 0, 0};
        int[] sizes = new int[2000];
        for (int id = 1; id < sizes.length; id++) {
            byte[] garbage = new byte[4 + random.nextInt(12)];
            random.nextBytes(garbage);
            // Version 1, a short token, and mostly a request's code.
            garbage[0] = (byte) (0x40 | (garbage[0] & 0x33));
            garbage[1] = (byte) (garbage[1] & (id % 4 == 0 ? 0x7f : 0x07));
            ByteBuffer.wrap(garbage).putShort(2, (short) id);
            sizes[id] = garbage.length;
            stranger.send(garbage);
            stranger.send(ping);
            for (int answered = -1; answered != 0; ) {
                byte[] answer = stranger.receive();
                // Only an acknowledgement or a reset has the id of what it answers.
                if ((answer[0] & 0x20) != 0) {
                    answered = ByteBuffer.wrap(answer).getShort(2);
                    assertThat(answer.length).isLessThanOrEqualTo(3 * Math.max(sizes[answered], ping.length));
                }
            }
        }
        // The broker may still be logging the end of an earlier test's connections.
        assertThat(gateway.log().substring(log.length()).lines())
                .noneMatch(line -> line.startsWith("Exception in thread"))
                .filteredOn(line -> line.matches("\\d{4}-.*"))
                .allMatch(line -> line.contains(" AMQ"));
    }

    @Test
    void aLongReplyIsForANewRequestAndItsRetransmissions() throws Exception {
        String topic = "long/" + "name".repeat(50);
        gateway.openChannel("long", "home", topic, "state");
        RawCoap socket = udp();
        Device device = enrol();
        Read read = new Read(device.keyFor(topic, socket).keyId(), Abilities.TAGS);
        Request overheard = socket.request(Code.POST, device.seal(read.encode()), "link");
        assertThat(socket.ask(overheard).getPayloadSize()).isGreaterThan(topic.length());

        RawCoap stranger = udp();
        assertThat(stranger.ask(overheard).getCode()).isEqualTo(UNAUTHORIZED);
        assertThat(stranger.gain()).isLessThan(1);
        assertThat(longAnswersTo(overheard, socket)).isBetween(4, 8);
        assertThat(socket.post(device.seal(read.encode()), "link").getCode()).isEqualTo(CHANGED);
    }

    @Test
    void anObservationSendsNothingLongToAStrangerAndRepeatsLittle() throws Exception {
        RawCoap observer = udp();
        Request listen = observer.request(
                        Code.FETCH, enrol().seal(new Listen("home/seen", Abilities.TAGS).encode()), "ps")
                .setObserve();
        observer.acknowledge(observer.ask(listen));
        coap().publish("home/seen", new byte[1900]);
        observer.acknowledge(observer.nextLong());
        Request lastBlock = observer.request(Code.FETCH, new byte[0], "ps");
        lastBlock.getOptions().setBlock2(6, false, 1);

        RawCoap stranger = udp();
        assertThat(stranger.ask(listen).getCode()).isEqualTo(UNAUTHORIZED);
        assertThat(stranger.ask(lastBlock).getCode()).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
        assertThat(longAnswersTo(lastBlock, observer)).isBetween(5, 9);
    }

    @Test
    void repeatsAreCountedInAFewLinesOfTheTrailAndReplaysNotAtAll() throws Exception {
        Device device = enrol();
        RawCoap stranger = udp();
        List<Read> reads = List.of(
                new Read(1L << 40, Abilities.TAGS),
                new Read(device.keyFor("home/a", udp()).keyId(), Abilities.TAGS));
        long counted = metric("prisec_refusals_total{reason=\"UNKNOWN_KEY");

        for (int i = 0; i < 500; i++) {
            for (Read read : reads) {
                byte[] request = device.seal(read.encode());
                stranger.post(request, "link");
                assertThat(stranger.post(request, "link").getCode()).isEqualTo(UNAUTHORIZED);
            }
        }

        assertThat(metric("prisec_refusals_total{reason=\"UNKNOWN_KEY")).isEqualTo(counted + 500);
        for (String code : List.of("UNKNOWN_KEY", "READ")) {
            eventually().untilAsserted(() -> {
                List<String> lines = gateway.get("events?limit=500&device=" + device.id + "&code=" + code)
                        .each("detail");
                assertThat(lines.stream()
                                .mapToInt(CoapUnauthenticatedIT::countIn)
                                .sum())
                        .isEqualTo(500);
            });
            assertThat(gateway.get("events?device=" + device.id + "&code=" + code)
                            .each("id"))
                    .hasSizeLessThan(20);
        }
    }

    /** From a hundred ports. */
    private void beginBodies(long count) throws IOException {
        for (int port = 0; port < 100; port++) {
            RawCoap stranger = udp();
            for (int i = 0; i <= count / 100; i++) {
                assertThat(stranger.ask(stranger.block("junk/" + i, BODY, 0)).getCode())
                        .isEqualTo(CONTINUE);
            }
        }
    }

    private static Response announceLargest(RawCoap socket, String topic) throws IOException {
        Request first = socket.block(topic, BODY, 0);
        first.getOptions().setSize1(Envelope.MAX_BYTES);
        return socket.ask(first);
    }

    /** Californium ignores a copy that comes before it has noted the answer as sent, so another request goes first. */
    private static int longAnswersTo(Request request, RawCoap socket) throws IOException {
        int answers = 0;
        for (int i = 0; i < 30; i++) {
            socket.post(new byte[0], "nothing");
            socket.ask(request);
            answers += socket.gain() > 3 ? 1 : 0;
        }
        return answers;
    }

    private static int countIn(String detail) {
        Matcher count = Pattern.compile("the last of (\\d+) like it").matcher(detail);
        return count.lookingAt() ? Integer.parseInt(count.group(1)) : 1;
    }
}
