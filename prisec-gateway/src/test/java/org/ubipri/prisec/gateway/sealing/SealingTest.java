package org.ubipri.prisec.gateway.sealing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.documents.Base64Text;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.gateway.testing.Python;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

class SealingTest extends OnGateway {
    private int places;
    private String topic;
    private String writer;
    private String reader;
    private String writerCredentials;
    private String readerCredentials;

    @BeforeEach
    void twoDevicesOnAChannelOfTheirOwn() {
        places++;
        topic = "room" + places + "/t";
        writer = "writer" + places;
        reader = "reader" + places;
        channel("events");
        writerCredentials = enrol(writer, "x86-64-server", "home", "BASIC");
        readerCredentials = enrol(reader, "esp32", "home", "BASIC");
    }

    @Test
    void whatIsSealedOpensWithItsWriterAndSuite() {
        for (String payload : List.of("21.5", "", "x".repeat(70_000))) {
            Answer sealed = seal(payload).expect(200);
            Answer opened = open(sealed).expect(200);
            assertThat(Instant.parse(opened.text("sealedAt")))
                    .isBetween(Instant.now().minusSeconds(60), Instant.now());
            assertThat(opened.json())
                    .isEqualTo(Map.of(
                            "writerProven",
                            true,
                            "sealedAt",
                            opened.text("sealedAt"),
                            "payload",
                            base64(payload),
                            "writer",
                            writer,
                            "suite",
                            sealed.text("suite"),
                            "retained",
                            false,
                            "replay",
                            false));
        }
        assertThat(seal("a").text("suite"))
                .isEqualTo(get("devices/" + writer + "/access?topic=" + topic).text("suite"));
    }

    @Test
    void aReplayIsToldFromNewsInAnyOrderAndAfterARestart() {
        Answer first = seal("one");
        Answer second = seal("two");
        Answer third = seal("three");

        assertThat(open(third).at("replay")).isEqualTo(false);
        assertThat(open(first).at("replay")).isEqualTo(false);
        assertThat(open(first).at("replay")).isEqualTo(true);
        gateway.restart();
        assertThat(open(third).at("replay")).isEqualTo(true);
        assertThat(open(second).at("replay")).isEqualTo(false);
    }

    @Test
    void clientsAndRestReadEachOther() throws Exception {
        BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
        connect(readerCredentials).subscribe(topic, messages::add);
        gateway.broker().publish(topic, bytesOf(seal("from REST")), false).join();
        assertThat(messages.poll(60, SECONDS).payload()).asString().isEqualTo("from REST");

        BlockingQueue<byte[]> frames = new LinkedBlockingQueue<>();
        try (Broker.Subscription tap =
                gateway.broker().subscribe(TopicFilter.parse(topic), (on, frame) -> frames.add(frame))) {
            PrisecClient client = connect(writerCredentials);
            client.publish(topic, "from a client".getBytes(UTF_8));
            byte[] frame = frames.poll(60, SECONDS);
            assertThat(open(reader, topic, frame).text("payload")).isEqualTo(base64("from a client"));

            enrol("late", "esp32", "home", "BASIC");
            call("POST", "devices/late/listen", "{'topic': '" + topic + "'}").expect(204);
            assertThat(get("keys/" + Envelope.parse(frame).keyId()).text("cause"))
                    .isEqualTo("READER_JOINED");
            assertThat(open("late", topic, frame).text("code")).isEqualTo("BEFORE_JOIN");
        }
        call("POST", "devices/late/listen", "{'topic': 'nowhere/#'}").expect(422);
        delete("environments/home/devices/late");
        call("POST", "devices/late/listen", "{'topic': '" + topic + "'}").expect(403);
    }

    @Test
    void aChangeOfAccessCountsFromTheNextCall() throws Exception {
        Answer first = seal("first");
        open(first).expect(200);
        delete("environments/home/devices/" + reader);
        assertThat(open(first).expect(403).text("detail")).contains("BLOCKED in home");
        Answer whileAway = seal("second");
        assertThat(keyOf(whileAway)).isNotEqualTo(keyOf(first));

        setLevel("home", reader, "BASIC");
        open(seal("third")).expect(200);
        assertThat(open(whileAway).expect(403).text("code")).isEqualTo("BEFORE_JOIN");

        Answer before = seal("fourth");
        setLevel("home", writer, "ADMIN");
        assertThat(Suite.parse(seal("fifth").text("suite")).keyBits()).isEqualTo(256);
        delete("devices/" + writer + "/credentials");
        assertThat(seal("sixth").expect(403).text("detail")).contains("issue credentials");
        assertThat(open(before).expect(403).text("code")).isEqualTo("REVOKED");
        assertThat(get("events?type=refusal&device=" + writer).each("code")).containsExactly("DENIED");
    }

    @Test
    void noKeyAndCounterComeTwiceAcrossThreadsRetirementsAndARestart() throws Exception {
        List<Answer> sealed = new ArrayList<>(
                IntStream.range(0, 40).parallel().mapToObj(i -> seal("a")).toList());
        post("keys/" + keyOf(sealed.get(0)) + "/retire", null);
        sealed.add(seal("a"));
        gateway.restart();
        sealed.add(seal("a"));

        List<List<Long>> nonces = new ArrayList<>();
        for (Answer answer : sealed) {
            Envelope envelope = Envelope.parse(bytesOf(answer));
            nonces.add(List.of(envelope.keyId(), envelope.counter()));
        }
        assertThat(nonces).doesNotHaveDuplicates();
        assertThat(nonces.stream().map(nonce -> nonce.get(0)).distinct()).hasSize(3);
        open(sealed.get(0)).expect(200);
    }

    @Test
    void aBatchAnswersForEachItemInItsPlace() {
        String item = "{'topic': '%s', 'payload': '%s'}";
        Answer sealed = post(
                "devices/" + writer + "/seal",
                "{'items': [%s, %s, %s]}"
                        .formatted(
                                item.formatted(topic, base64("a")),
                                item.formatted("nowhere", ""),
                                item.formatted(topic, base64("b"))));
        assertThat(sealed.each("code")).containsExactly(null, "NO_CHANNEL", null);

        List<String> envelopes = sealed.each("envelope");
        Answer opened = post(
                "devices/" + reader + "/open",
                Json.write(Map.of(
                        "items",
                        Stream.of(envelopes.get(2), base64("junk"), envelopes.get(0))
                                .map(envelope -> Map.of("topic", topic, "envelope", envelope))
                                .toList())));
        assertThat(opened.each("payload")).containsExactly(base64("b"), null, base64("a"));
        assertThat(opened.text("items.1.code")).isEqualTo("NOT_SEALED");

        String tooMany = Json.write(Map.of("items", Collections.nCopies(1001, Map.of("topic", topic, "payload", ""))));
        call("POST", "devices/" + writer + "/seal", tooMany).expect(413);
    }

    @Test
    void nothingAlteredOrMovedOpens() {
        byte[] envelope = bytesOf(seal("21.5"));
        for (int i = 0; i < envelope.length; i++) {
            byte[] altered = envelope.clone();
            altered[i] ^= 1;
            assertThat(open(reader, topic, altered).status()).as("byte %d", i).isIn(403, 422);
        }
        assertThat(open(reader, topic + "2", envelope).text("code")).isEqualTo("BAD_PROOF");
        openChannel("elsewhere", "home", "elsewhere", "events");
        assertThat(open(reader, "elsewhere", envelope).text("code")).isEqualTo("WRONG_TOPIC");
    }

    @Test
    void commandsAreSealedButNeverOpened() throws Exception {
        channel("commands");
        BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
        connect(readerCredentials).subscribe(topic, messages::add);
        Answer command = seal("unlock");
        assertThat(open(command).expect(403).text("detail")).contains("opens no commands");
        gateway.broker().publish(topic, bytesOf(command), false).join();
        assertThat(messages.poll(60, SECONDS).payload()).asString().isEqualTo("unlock");

        channel("state");
        assertThat(open(command).expect(403).text("detail")).contains("opens no commands");
    }

    @Test
    void onlyAStateIsRetained() {
        String body = "{'topic': '" + topic + "', 'payload': 'AA', 'retained': true}";
        assertThat(call("POST", "devices/" + writer + "/seal", body).text("code"))
                .isEqualTo("NOT_RETAINABLE");
        channel("state");
        assertThat(open(post("devices/" + writer + "/seal", body)).at("retained"))
                .isEqualTo(true);
    }

    @Test
    void aValueThatIsOlderThanOneOpenedBeforeIsRefusedAndAWillIsNot() {
        channel("state");
        String body = "{'topic': '" + topic + "', 'payload': 'AA', '%s': true}";
        Answer will = post("devices/" + writer + "/seal", body.formatted("will"));
        Answer older = post("devices/" + writer + "/seal", body.formatted("retained"));
        Answer newer = post("devices/" + writer + "/seal", body.formatted("retained"));
        open(newer).expect(200);

        assertThat(open(older).text("code")).isEqualTo("TOO_OLD");
        open(newer).expect(200);
        open(will).expect(200);
    }

    @Test
    void aWillHasItsOwnFrameAndNeedsAStateToo() throws Exception {
        String body = "{'topic': '" + topic + "', 'payload': 'AA', 'will': true}";
        assertThat(call("POST", "devices/" + writer + "/seal", body).text("code"))
                .isEqualTo("NOT_RETAINABLE");
        channel("state");

        String envelope = post("devices/" + writer + "/seal", body).text("envelope");

        assertThat(Envelope.parse(Base64.getDecoder().decode(envelope)).type()).isEqualTo(MessageType.WILL);
    }

    @Test
    void aDevicesTokenActsForItAloneAndEndsWithIt() {
        String own = token("device:" + writer);
        String both = token("device:" + writer, "device:" + reader);
        String body = Json.write(Map.of("topic", topic, "payload", ""));
        call("POST", "devices/" + writer + "/seal", body, own).expect(200);
        call("POST", "devices/" + reader + "/seal", body, own).expect(403);

        delete("devices/" + writer);
        call("POST", "devices/" + writer + "/seal", body).expect(404);
        enrol(writer, "esp32", "home", "BASIC");
        call("POST", "devices/" + writer + "/seal", body, own).expect(401);
        call("POST", "devices/" + writer + "/seal", body, both).expect(403);
        call("POST", "devices/" + reader + "/seal", body, both).expect(200);
    }

    @Test
    void badInputNamesItsFieldAndQuotesNoPayload() {
        Map.of(
                        "{'topic': 'a/+', 'payload': ''}", "topic",
                        "{'topic': 'a', 'payload': 'secret!'}", "payload",
                        "{'topic': 'a', 'payload': 1234}", "payload",
                        "{'topic': 'a', 'items': []}", "items",
                        "{'items': [{'topic': 'a'}]}", "items[0].payload")
                .forEach((body, field) -> {
                    Answer refusal =
                            call("POST", "devices/" + writer + "/seal", body).expect(400);
                    assertThat(refusal.text("field")).isEqualTo(field);
                    assertThat(refusal.body()).doesNotContain("secret");
                });
    }

    @Test
    void theManualsPythonProgramWorks() throws Exception {
        Python.require("json");
        openChannel("readings", "home", "home/{writer}/temperature", "state");
        enrol("phone", "redmi-note-3", "home", "BASIC");
        Map<String, String> variables = Map.of("PRISEC_URL", httpUrl(), "PRISEC_TOKEN", token("device:phone"));

        assertThat(Python.run(Python.programIn("sealing.md"), variables, new byte[0]))
                .isEqualTo("21.5");
    }

    private void channel(String kind) {
        openChannel("room" + places, "home", "room" + places + "/#", kind);
    }

    private Answer seal(String text) {
        return call("POST", "devices/" + writer + "/seal", Json.write(Map.of("topic", topic, "payload", base64(text))));
    }

    private Answer open(Answer sealed) {
        return open(reader, topic, bytesOf(sealed));
    }

    private Answer open(String device, String on, byte[] envelope) {
        return call(
                "POST",
                "devices/" + device + "/open",
                Json.write(Map.of("topic", on, "envelope", Base64Text.encode(envelope))));
    }

    private static long keyOf(Answer sealed) throws BadFrameException {
        return Envelope.parse(bytesOf(sealed)).keyId();
    }

    private static byte[] bytesOf(Answer sealed) {
        return Base64.getDecoder().decode(sealed.expect(200).text("envelope"));
    }

    private static String base64(String text) {
        return Base64Text.encode(text.getBytes(UTF_8));
    }
}
