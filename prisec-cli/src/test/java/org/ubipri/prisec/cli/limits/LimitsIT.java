package org.ubipri.prisec.cli.limits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CHANGED;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CONTINUE;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.REQUEST_ENTITY_TOO_LARGE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.documents.Base64Text;
import org.ubipri.prisec.gateway.oscore.OuterBlocks;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.RawCoap;
import org.ubipri.prisec.gateway.testing.RawMqtt;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest.Listen;
import org.ubipri.prisec.spi.protocol.LinkRequest.Write;

/** The default limits, from just inside and from just outside. */
class LimitsIT extends OnSmallHeap {
    private static final byte[] LARGEST = noise(Envelope.MAX_PAYLOAD_BYTES);

    @Test
    void carriesManyOfTheLargestPayloadsAtOnce() throws Exception {
        BlockingQueue<Boolean> intact = new LinkedBlockingQueue<>();
        mqtt(MqttOptions.defaults())
                .subscribe("home/large/#", message -> intact.add(Arrays.equals(message.payload(), LARGEST)));
        BlockingQueue<Object> outcomes = new LinkedBlockingQueue<>();
        List<PrisecClient> writers = List.of(coap(), coap(), coap(), mqtt(MqttOptions.defaults()));

        writers.forEach(writer ->
                writer.publishAsync("home/large/a", LARGEST).whenDone(() -> outcomes.add("delivered"), outcomes::add));
        for (int i = 0; i < writers.size(); i++) {
            assertThat(next(outcomes)).isEqualTo("delivered");
            assertThat(next(intact)).isTrue();
        }
    }

    @Test
    void carriesTheLargestPayloadsOnAllWaysAtOnce() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        closeLater(threads::shutdownNow);
        BlockingQueue<Boolean> intact = new LinkedBlockingQueue<>();
        mqtt(MqttOptions.defaults())
                .subscribe("home/all/#", message -> intact.add(Arrays.equals(message.payload(), LARGEST)));
        // Their filters overlap, so the gateway reads the message from the broker once for each, which comes to the
        // heap.
        List<RawCoap> observers = new ArrayList<>();
        List<String> filters = Stream.of("home/all/mqtt", "home/+/mqtt", "+/all/mqtt", "+/+/mqtt")
                .flatMap(filter -> Stream.of(filter, filter + "/#"))
                .toList();
        for (String filter : filters) {
            RawCoap observer = udp();
            byte[] listen = enrol().seal(new Listen(filter, Abilities.TAGS).encode());
            observer.acknowledge(
                    observer.ask(observer.request(Code.FETCH, listen, "ps").setObserve()));
            observers.add(observer);
        }

        List<Callable<?>> calls = new ArrayList<>(largestRestCalls());
        PrisecClient overMqtt = mqtt(MqttOptions.defaults());
        calls.add(Executors.callable(() -> overMqtt.publish("home/all/mqtt", LARGEST)));
        // The broker does not look into a payload, so these need not be sealed. They come to more than the heap.
        byte[] packet = RawMqtt.packet(RawMqtt.PUBLISH | 2, RawMqtt.string("home/unread"), new byte[] {0, 7}, LARGEST);
        for (int i = 0; i < 20; i++) {
            RawMqtt writer = loggedIn(4, enrol());
            calls.add(() ->
                    assertThat(writer.askAsync(packet)).succeedsWithin(PATIENCE).isEqualTo(new byte[] {0, 7}));
        }
        // Blocks are slow, so all but the last go ahead.
        RawCoap oscore = udp();
        String boiler = enrol().id;
        Future<Request> staging =
                threads.submit(() -> OuterBlocks.sendAllButLast(gateway, oscore, boiler, "home/all/oscore", LARGEST));
        RawCoap coap = udp();
        Request lastOfCoap = sendAllButLast(coap, "home/all/coap");
        Request lastOfOscore = staging.get();
        calls.add(() -> assertThat(coap.ask(lastOfCoap).getCode()).isEqualTo(CHANGED));
        calls.add(() -> assertThat(oscore.ask(lastOfOscore).getCode()).isEqualTo(CHANGED));

        calls.stream()
                .map(threads::submit)
                .toList()
                .forEach(each -> assertThat(each).succeedsWithin(PATIENCE));

        assertThat(List.of(next(intact), next(intact), next(intact))).containsOnly(true);
        for (RawCoap observer : observers) {
            assertThat(observer.nextLong().getOptions().getSize2()).isGreaterThan(LARGEST.length);
        }
    }

    /** Returns the last block of the largest envelope. */
    private Request sendAllButLast(RawCoap socket, String topic) throws Exception {
        Device writer = enrol();
        writer.keyFor(topic, socket);
        byte[] item = itemOf(topic, "payload", Base64Text.encode(LARGEST));
        byte[] envelope = Base64Text.decode(
                untilTaken("POST", "devices/" + writer.id + "/seal", item).text("envelope"));
        int last = (envelope.length - 1) / 1024;
        for (int number = 0; number < last; number++) {
            assertThat(socket.ask(socket.block(topic, envelope, number)).getCode())
                    .isEqualTo(CONTINUE);
        }
        return socket.block(topic, envelope, last);
    }

    /** Sealing, opening, an import and an export. */
    private List<Callable<?>> largestRestCalls() {
        String device = "devices/" + enrol().id;
        String payload = Base64Text.encode(LARGEST);
        byte[] clear = itemOf("home/rest", "payload", payload);
        byte[] envelope = itemOf(
                "home/rest",
                "envelope",
                untilTaken("POST", device + "/seal", clear).text("envelope"));
        byte[] site = IntStream.range(0, 2000)
                .mapToObj(i -> "  # " + "a note ".repeat(1190) + "\n  d" + i + ": {profile: esp32}\n")
                .collect(Collectors.joining("", "devices:\n", ""))
                .getBytes(UTF_8);
        return List.of(
                () -> untilTaken("POST", device + "/seal", clear),
                () -> assertThat(payload.equals(
                                untilTaken("POST", device + "/open", envelope).text("payload")))
                        .isTrue(),
                () -> untilTaken("POST", "site?dryRun=true", site),
                () -> untilTaken("GET", "site", new byte[0]));
    }

    /** On a slow machine a call may be told to come again. */
    private Answer untilTaken(String method, String path, byte[] body) {
        Answer answer;
        do {
            answer = gateway.send(method, path, body, gateway.adminToken());
        } while (answer.status() == 429);
        return answer.expect(200);
    }

    private static byte[] itemOf(String topic, String field, String base64) {
        return ("{\"topic\": \"" + topic + "\", \"" + field + "\": \"" + base64 + "\"}").getBytes(UTF_8);
    }

    @Test
    void theLargestPayloadTakesNoMemoryForEachReader() throws Exception {
        BlockingQueue<Boolean> intact = new LinkedBlockingQueue<>();
        coap().subscribe("home/fan", message -> intact.add(Arrays.equals(message.payload(), LARGEST)));
        Device slow = enrol();
        List<RawMqtt> stalled = new ArrayList<>();
        while (stalled.size() < 20) {
            stalled.add(loggedIn(4, slow));
            stalled.get(stalled.size() - 1).subscribe("home/fan");
        }
        List<RawCoap> observers = List.of(udp(), udp(), udp());
        for (RawCoap observer : observers) {
            byte[] listen = enrol().seal(new Listen("home/fan", Abilities.TAGS).encode());
            observer.acknowledge(
                    observer.ask(observer.request(Code.FETCH, listen, "ps").setObserve()));
        }

        mqtt(MqttOptions.defaults()).publish("home/fan", LARGEST);

        for (RawMqtt reader : stalled) {
            assertThat(reader.nextLength()).isGreaterThan(LARGEST.length);
        }
        for (RawCoap observer : observers) {
            assertThat(observer.nextLong().getOptions().getSize2()).isGreaterThan(LARGEST.length);
        }
        assertThat(next(intact)).isTrue();
    }

    @Test
    void aBacklogLargerThanTheBrokersMemoryArrivesWholeAndInOrder() throws Exception {
        Device reader = enrol();
        try (RawMqtt leaving = tcp()) {
            leaving.logIn(4, "away", reader.id, reader.password());
            leaving.subscribe("home/backlog/#");
        }
        RawMqtt writer = loggedIn(4, enrol());
        byte[] filling = new byte[100_000];
        int count = (int) (2 * HEAP.brokerQueueBytes() / filling.length);
        for (int i = 1; i <= count; i++) {
            byte[] number = {(byte) (i >> 8), (byte) i};
            writer.send(RawMqtt.packet(
                    RawMqtt.PUBLISH | 2, RawMqtt.string("home/backlog/" + i % 3), number, number, filling));
            assertThat(writer.next()).isEqualTo(number);
        }

        RawMqtt back = tcp();
        back.logIn(4, "away", reader.id, reader.password());
        back.takeNumbered("home/backlog/0", count);
    }

    @Test
    void refusesOneByteMoreAndNamesTheLimit() throws Exception {
        RawCoap coap = udp();
        Request first = coap.block("home/a", LARGEST, 0);
        first.getOptions().setSize1(Envelope.MAX_BYTES + 1);
        Response refusal = coap.ask(first);
        assertThat(refusal.getCode()).isEqualTo(REQUEST_ENTITY_TOO_LARGE);
        assertThat(refusal.getOptions().getSize1()).isEqualTo(Envelope.MAX_BYTES);

        Device device = enrol();
        byte[] justOver = RawMqtt.packet(
                RawMqtt.PUBLISH, RawMqtt.string("home/a"), new byte[1], new byte[Envelope.MAX_BYTES + 1]);
        for (byte[] bytes : List.of(justOver, RawMqtt.header(RawMqtt.PUBLISH, 200 << 20))) {
            RawMqtt mqtt = loggedIn(5, device);
            mqtt.send(bytes);
            byte[] disconnect = mqtt.next();
            assertThat(disconnect[0]).isEqualTo((byte) 0x95);
            assertThat(new String(disconnect, UTF_8)).endsWith("the limit of 16 MiB");
            assertThat(mqtt.isHungUpOn()).isTrue();
        }
        assertThat(gateway.log()).contains(device.id + ": the payload is larger than the limit of 16 MiB");
    }

    @Test
    void grantsABurstOfKeysAndThenOnlyToOthers() throws Exception {
        Device noisy = enrol();
        RawCoap socket = udp();
        Write write = new Write("home/a", 0, 255, Abilities.TAGS);
        List<LinkReply> replies = new ArrayList<>();
        // Fifty at a time share a commit, and so outrun the ten a second on any disk.
        while (replies.stream().allMatch(LinkReply.Grant.class::isInstance) && replies.size() < 2000) {
            Map<Integer, byte[]> asked = new HashMap<>();
            while (asked.size() < 50) {
                Request request = socket.request(Code.POST, noisy.seal(write.encode()), "link");
                asked.put(request.getMID(), request.getPayload());
                socket.send(request);
            }
            while (!asked.isEmpty()) {
                Response answer = socket.next();
                replies.add(noisy.open(write, asked.remove(answer.getMID()), answer));
            }
        }

        assertThat(replies.subList(0, 200)).allMatch(LinkReply.Grant.class::isInstance);
        assertThat(replies).contains(new LinkReply.Refused(Reason.BUSY));
        assertThat(gateway.get("events?code=BUSY&device=" + noisy.id).text("items.0.detail"))
                .contains("limit of 10 new keys a second, in bursts of 200");
        assertThat(enrol().keyFor("home/a", udp()).scope()).isEqualTo("home/#");
    }
}
