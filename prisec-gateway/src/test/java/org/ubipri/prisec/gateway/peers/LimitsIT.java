package org.ubipri.prisec.gateway.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.REQUEST_ENTITY_TOO_LARGE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.envelope.internal.Envelope;
import org.ubipri.prisec.envelope.internal.Reply;
import org.ubipri.prisec.envelope.internal.Request.Listen;
import org.ubipri.prisec.envelope.internal.Request.Write;
import org.ubipri.prisec.mqtt.MqttOptions;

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
        // The broker does not look into a payload, so these need not be sealed. They come to more than the heap.
        byte[] packet = RawMqtt.packet(RawMqtt.PUBLISH | 2, RawMqtt.string("home/unread"), new byte[] {0, 7}, LARGEST);
        List<RawMqtt> crowd = new ArrayList<>();
        while (crowd.size() < 20) {
            crowd.add(loggedIn(4, enrol()));
        }

        writers.forEach(writer ->
                writer.publishAsync("home/large/a", LARGEST).whenDone(() -> outcomes.add("delivered"), outcomes::add));
        for (int i = 0; i < writers.size(); i++) {
            assertThat(next(outcomes)).isEqualTo("delivered");
            assertThat(next(intact)).isTrue();
        }

        List<CompletableFuture<byte[]>> acknowledgements =
                crowd.stream().map(writer -> writer.askAsync(packet)).toList();
        acknowledgements.forEach(
                each -> assertThat(each).succeedsWithin(PATIENCE).isEqualTo(new byte[] {0, 7}));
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
            byte[] listen = enrol().seal(new Listen("home/fan").encode());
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
        Write write = new Write("home/a", 0, 255);
        List<Reply> replies = new ArrayList<>();
        // Fifty at a time share a commit, and so outrun the ten a second on any disk.
        while (replies.stream().allMatch(Reply.Grant.class::isInstance) && replies.size() < 2000) {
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

        assertThat(replies.subList(0, 200)).allMatch(Reply.Grant.class::isInstance);
        assertThat(replies).contains(new Reply.Refused(Reason.BUSY));
        assertThat(gateway.get("events?code=BUSY&device=" + noisy.id).text("items.0.detail"))
                .contains("limit of 10 new keys a second, in bursts of 200");
        assertThat(enrol().keyFor("home/a", udp()).scope()).isEqualTo("home/#");
    }
}
