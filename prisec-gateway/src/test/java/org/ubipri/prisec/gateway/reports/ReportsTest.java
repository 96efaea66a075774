package org.ubipri.prisec.gateway.reports;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.documents.Base64Text;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.Datagrams;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.FrameType;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;

class ReportsTest extends OnGateway {
    private final BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
    private int nodes;
    private SendOnlyNode node;

    @BeforeEach
    void aNodeAndItsReader() {
        node = SendOnlyNode.enrol(this, "node" + ++nodes);
        messages.clear();
        connect(enrol("reader" + nodes, "x86-64-server", "home", "BASIC")).subscribe(node.topic(), messages::add);
    }

    @Test
    void sixteenBytesTravelInAtMostThirtyTwo() throws Exception {
        byte[] frame = node.report(16_383, 2_097_151, "0123456789abcdef");
        assertThat(frame).hasSize(32);

        assertThat(report(frame).expect(200).json())
                .isEqualTo(Map.of("published", true, "device", node.id(), "topic", node.topic()));
        Message message = messages.poll(60, SECONDS);
        assertThat(message.payload()).asString().isEqualTo("0123456789abcdef");
        assertThat(message.writer()).isEqualTo(node.id());
    }

    @Test
    void runAndSequenceMustRiseAndARunHasNoSign() throws Exception {
        report(node.report(2, 5, "a")).expect(200);
        assertThat(report(node.report(2, 5, "a")).expect(409).text("code")).isEqualTo("DUPLICATE");
        assertThat(report(node.report(2, 4, "x")).expect(409).text("code")).isEqualTo("TOO_OLD");
        report(node.report(1, 9, "x")).expect(409);
        report(node.report(3, 0, "b")).expect(200);
        report(node.report(-1, 0, "c")).expect(200);
        report(node.report(4, 0, "x")).expect(409);
        report(node.report(-1, 1, "")).expect(200);
        expect("a", "b", "c", "");
    }

    @Test
    void ofCopiesThatArriveTogetherOneIsPublished() {
        byte[] frame = node.report(1, 0, "a");
        assertThat(IntStream.range(0, 16).parallel().mapToObj(i -> report(frame).status()))
                .containsOnly(200, 409)
                .containsOnlyOnce(200);
    }

    @Test
    void aForgeryMovesNothingAndOtherRequestsAreNotTaken() throws Exception {
        byte[] forged = node.report(9, 9, "x");
        forged[forged.length - 1] ^= 1;
        assertThat(report(forged).expect(422).text("code")).isEqualTo("BAD_TAG");
        byte[] write =
                new org.ubipri.prisec.spi.protocol.LinkRequest.Write(node.topic(), 0, 255, Abilities.TAGS).encode();
        assertThat(report(node.frame(9, 9, write)).expect(422).text("code")).isEqualTo("MALFORMED");
        report(new byte[] {1, 2, 3}).expect(422);
        report(new byte[0]).expect(400);
        report(new byte[5000]).expect(413);
        assertThat(get("keys?writer=" + node.id()).each("id")).isEmpty();

        report(node.report(1, 0, "a")).expect(200);
        expect("a");
    }

    @Test
    void aFrameThatWasRefusedCanComeAgainOnceThatIsMended() throws Exception {
        byte[] frame = node.report(1, 0, "a");
        setLevel("home", node.id(), "BLOCKED");
        assertThat(report(frame).expect(403).text("code")).isEqualTo("DENIED");
        setLevel("home", node.id(), "BASIC");
        report(frame).expect(200);
        expect("a");

        delete("devices/" + node.id() + "/credentials");
        report(node.report(1, 1, "x")).expect(422);
    }

    @Test
    void theLinksSuiteMustMeetThePolicyThoughTheDeviceHasAStrongerOne() {
        put("devices/" + node.id(), "{'profile': 'esp32', 'reportTopic': '" + node.topic() + "'}");
        setLevel("home", node.id(), "ADMIN");
        Answer refusal = report(node.report(1, 0, "x")).expect(422);
        assertThat(refusal.text("detail")).contains("SPECK128-128-CCM-8", "256-bit key");
        assertThat(get("events?type=refusal&device=" + node.id()).each("code")).containsExactly("NO_SUITE");
    }

    @Test
    void aBurstOverMqttKeepsItsOrderAndGetsReplies() throws Exception {
        BlockingQueue<byte[]> replies = new LinkedBlockingQueue<>();
        try (Broker.Subscription tap = gateway.broker()
                .subscribe(TopicFilter.parse(LinkTopics.down(node.id())), (on, frame) -> replies.add(frame))) {
            List<String> readings =
                    IntStream.range(0, 300).mapToObj(Integer::toString).toList();
            readings.stream()
                    .map(reading -> gateway.broker()
                            .publish(LinkTopics.up(node.id()), node.report(1, Long.parseLong(reading), reading), false))
                    .toList()
                    .forEach(CompletableFuture::join);
            expect(readings.toArray(String[]::new));
            byte[] reply;
            do {
                reply = replies.poll(60, SECONDS);
            } while (FrameType.of(reply) == FrameType.HINT);
            assertThat(node.statusIn(reply, node.report(1, 0, "0"))).isZero();
        }
    }

    @Test
    void overCoapItGetsAStatusAndAReplayGetsNone() throws Exception {
        String document = get("devices/" + node.id()).body();
        put("devices/" + node.id(), "{'profile': 'esp32'}");
        byte[] frame = node.report(1, 0, "a");
        assertThat(node.statusIn(link(frame).getPayload(), frame))
                .as("NO_CHANNEL")
                .isEqualTo(2);
        assertThat(report(frame).expect(422).text("detail")).contains("reportTopic");

        put("devices/" + node.id(), document);
        assertThat(node.statusIn(link(frame).getPayload(), frame)).isZero();
        assertThat(link(frame).getCode()).isEqualTo(ResponseCode.UNAUTHORIZED);
        report(frame).expect(409);
        expect("a");

        byte[] write = node.frame(
                1,
                1,
                new org.ubipri.prisec.spi.protocol.LinkRequest.Write(node.topic(), 0, 255, Abilities.TAGS).encode());
        assertThat(node.statusIn(link(write).getPayload(), write)).isZero();
    }

    @Test
    void webhooksPublishUplinksAndSucceedForAllElse() throws Exception {
        String things = "{'end_device_ids': {'device_id': 'n'}, 'uplink_message': {'f_port': 1, 'frm_payload': '%s'}}";
        String chirp = "{'deviceInfo': {'devEui': '0101010101010101'}, 'fPort': 1, 'data': '%s'}";
        String first = things.formatted(Base64Text.encode(node.report(1, 0, "a")));
        assertThat(post("reports", first).at("published")).isEqualTo(true);
        post("reports?event=up", chirp.formatted(Base64Text.encode(node.report(1, 1, "b"))));
        expect("a", "b");

        assertThat(List.of(
                        post("reports", first),
                        post("reports", things.formatted("AQID")),
                        post("reports", "{'end_device_ids': {}, 'join_accept': {}}"),
                        post("reports", "{'end_device_ids': {}, 'uplink_message': {'f_cnt': 2}}"),
                        post("reports", "{'end_device_ids': {}, 'downlink_sent': {'frm_payload': 'AQID'}}"),
                        post("reports?event=up", chirp.formatted("")),
                        post("reports?event=status", "{'deviceInfo': {}, 'margin': 6}")))
                .allSatisfy(answer -> assertThat(answer.at("published")).isEqualTo(false))
                .extracting(answer -> answer.text("code"))
                .containsExactly("TOO_OLD", "NOT_SEALED", null, null, null, null, null);
        call("POST", "reports", "{'temperature': 21}").expect(400);
        assertThat(call("POST", "reports?event=up", "\n$protobuf").expect(400).text("detail"))
                .contains("JSON");
    }

    @Test
    void aReportTopicIsOneTopicAndTravelsInSheetsAndExports() {
        for (String topic : List.of("a/#", "prisec/x/up", "a/{writer}", "")) {
            assertThat(call("PUT", "devices/bad", "{'profile': 'esp32', 'reportTopic': '" + topic + "'}")
                            .expect(400)
                            .text("field"))
                    .isEqualTo("reportTopic");
        }
        String sheet = "id,profile,Report Topic\nfield,arduino-uno,farm/field\nplain,esp32,\n";
        call("POST", "site", sheet, adminToken(), "Content-Type", "text/csv").expect(200);
        Answer exported = get("site");
        assertThat(exported.text("devices.field.reportTopic")).isEqualTo("farm/field");
        assertThat(exported.at("devices.plain.reportTopic")).isNull();
        assertThat(post("site", exported.body()).at("changes")).isEqualTo(List.of());
    }

    private Answer report(byte[] frame) {
        return SendOnlyNode.post(this, frame);
    }

    private void expect(String... readings) throws InterruptedException {
        for (String reading : readings) {
            assertThat(messages.poll(60, SECONDS).payload()).asString().isEqualTo(reading);
        }
    }

    private Response link(byte[] frame) throws IOException {
        Request request = Request.newPost();
        request.setPayload(frame).setMID(1).setToken(new byte[1]).getOptions().addUriPath("link");
        return Datagrams.ask(gateway.coapUrl(), request);
    }
}
