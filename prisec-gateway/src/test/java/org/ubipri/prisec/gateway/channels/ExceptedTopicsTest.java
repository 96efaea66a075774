package org.ubipri.prisec.gateway.channels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;
import static org.ubipri.prisec.gateway.testing.Mailbox.subscribe;

import java.net.URI;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.CredentialSecrets;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.CoapPeer;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.gateway.testing.RawLink;
import org.ubipri.prisec.gateway.testing.StockMqttClient;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Version;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Visit;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkReply.Grant;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.text.Json;

/**
 * A guest may use a wide channel, and tries its keys on the topics of a narrow one that only admins may use. Each test has
 * a tree of its own. What the gateway publishes here stands for a broker that checks nothing.
 */
class ExceptedTopicsTest extends OnGateway {
    private String guest;
    private String admin;

    @BeforeAll
    void enrolBoth() {
        guest = enrol("guest", "raspberry-pi-4", "home", "GUEST");
        admin = enrol("admin", "raspberry-pi-4", "home", "ADMIN");
    }

    @Test
    void aWideKeySealsNoNarrowTopic() throws Exception {
        putWide("a", "a/{path}/code/#");
        putNarrow("a");
        Mailbox rejections = new Mailbox();
        try (PrisecClient reader = reader(rejections);
                RawLink link = new RawLink(gateway.coapUrl(), guest);
                CoapPeer coap = coapOf(guest);
                StockMqttClient mqtt = mqttOf(guest)) {
            Mailbox received = subscribe(reader, "a/#");
            // As deep as the narrow topic, so that its scope comes as near as any.
            Grant key = (Grant) write(link, "a/door/light");
            byte[] forged = seal(key, "a/door/code", 0);

            assertThat(key.scope()).isEqualTo("a/+/light");
            assertThat(write(link, "a/door/code")).isEqualTo(new LinkReply.Refused(Reason.DENIED));
            assertThat(sealOverRest("guest", "a/door/code").text("code")).isEqualTo("DENIED");
            assertThat(mqtt.publish("a/door/code", forged, 1, true)).isFalse();
            assertThat(coap.post(forged, "ps", "a", "door", "code").getCode()).isEqualTo(ResponseCode.UNAUTHORIZED);
            assertThat(open("admin", "a/door/code", forged).text("code")).isEqualTo("WRONG_TOPIC");
            gateway.broker().publish("a/door/code", forged, false).join();
            assertThat(rejections.next()).isEqualTo("a/door/code WRONG_TOPIC");

            assertThat(mqtt.publish("a/hall/light", seal(key, "a/hall/light", 1), 1, true))
                    .isTrue();
            assertThat(received.next()).isEqualTo("a/hall/light=1234 retained");
        }
    }

    @Test
    void aWideReaderGetsNothingOfANarrowTopic() throws Exception {
        putWide("b", "b/{path}/code/#");
        putNarrow("b");
        PrisecClient writer = connect(admin);
        // It has a key of the wide channel first, which it must not go on using.
        writer.publish("b/door/light", bytes("on"));
        writer.publishRetained("b/door/code", bytes("1234"));
        byte[] envelope =
                Base64.getDecoder().decode(sealOverRest("admin", "b/door/code").text("envelope"));
        List<String> narrowKeys = get("keys?channel=b-narrow").each("id");

        try (RawLink link = new RawLink(gateway.coapUrl(), guest);
                CoapPeer coap = coapOf(guest);
                StockMqttClient mqtt = mqttOf(guest)) {
            assertThat(narrowKeys).hasSize(2);
            assertThat(link.ask(new LinkRequest.Read(Envelope.parse(envelope).keyId(), Abilities.TAGS)))
                    .isEqualTo(new LinkReply.Refused(Reason.DENIED));
            assertThat(link.ask(new LinkRequest.Listen("b/+/code", Abilities.TAGS)))
                    .isEqualTo(new LinkReply.Refused(Reason.DENIED));
            assertThat(open("guest", "b/door/code", envelope).text("code")).isEqualTo("DENIED");
            assertThat(get("devices/guest/access?topic=b/door/code").json())
                    .containsEntry("channel", "b-narrow")
                    .containsEntry("read", false);

            mqtt.subscribe("b/#", 1);
            coap.listen("b/#");
            writer.publish("b/door/code", bytes("5678"));
            writer.publish("b/end", bytes("end"));
            assertThat(mqtt.received.next()).startsWith("b/end=");
            assertThat(coap.take().topic()).isEqualTo("b/end");
        }
    }

    @Test
    void aLaterExceptionRevokesTheKeysThatReachIntoItAndNoOthers() throws Exception {
        putWide("c", "c/none");
        Mailbox rejections = new Mailbox();
        try (PrisecClient reader = reader(rejections);
                RawLink link = new RawLink(gateway.coapUrl(), guest)) {
            Mailbox received = subscribe(reader, "c/#");
            Grant reaching = (Grant) write(link, "c/door/light");
            Grant apart = (Grant) write(link, "c/door");
            gateway.broker()
                    .publish("c/door/code", seal(reaching, "c/door/code", 0), true)
                    .join();
            gateway.broker().publish("c/door", seal(apart, "c/door", 0), true).join();
            assertThat(received.next(2)).containsExactly("c/door/code=1234 retained", "c/door=1234 retained");
            assertThat(call("PUT", "channels/c-narrow", narrow("c")).expect(409).text("detail"))
                    .contains("except");

            assertThat(post("channels/c/preview", wide("c", "c/none", "c/{path}/code/#"))
                            .text("keysRevoked"))
                    .isEqualTo("1");
            putWide("c", "c/none", "c/{path}/code/#");
            putNarrow("c");
            // Its reply comes behind the hint.
            subscribe(reader, "c/end");

            byte[] forged = seal(reaching, "c/door/code", 1);
            gateway.broker().publish("c/door/code", forged, false).join();
            assertThat(rejections.next()).isEqualTo("c/door/code REVOKED");
            assertThat(open("admin", "c/door/code", forged).text("code")).isEqualTo("REVOKED");
            assertThat(open("admin", "c/door", seal(apart, "c/door", 0)).status())
                    .isEqualTo(200);
            eventually().until(() -> retainedUnder("c").equals(List.of("c/door")));
        }
    }

    @Test
    void deletingEitherChannelLeavesTheOtherAsItWas() {
        putWide("d", "d/{path}/code/#");
        putNarrow("d");
        PrisecClient writer = connect(admin);
        writer.publishRetained("d/door", bytes("shut"));
        writer.publishRetained("d/door/code", bytes("1234"));

        delete("channels/d");
        eventually().until(() -> retainedUnder("d").equals(List.of("d/door/code")));

        putWide("d", "d/{path}/code/#");
        PrisecClient other = connect(guest);
        other.publishRetained("d/door/light", bytes("on"));
        delete("channels/d-narrow");
        eventually().until(() -> retainedUnder("d").equals(List.of("d/door/light")));
        assertThatThrownBy(() -> other.publish("d/door/code", bytes("0000")))
                .hasFieldOrPropertyWithValue("reason", Reason.NO_CHANNEL);
    }

    @Test
    void exceptionsSurviveARestartAndAnExport() {
        putWide("e", "e/{path}/code/#");
        gateway.restart();

        assertThat(get("channels/e").at("except")).isEqualTo(List.of("e/{path}/code/#"));
        assertThat(get("site").body()).contains("e/{path}/code/#");
        assertThat(sealOverRest("guest", "e/door/code").text("code")).isEqualTo("NO_CHANNEL");
    }

    private void putWide(String tree, String... except) {
        put("channels/" + tree, wide(tree, except));
    }

    private void putNarrow(String tree) {
        put("channels/" + tree + "-narrow", narrow(tree));
    }

    private static String wide(String tree, String... except) {
        return channel(tree + "/#", List.of(except), "GUEST");
    }

    private static String narrow(String tree) {
        return channel(tree + "/{path}/code/#", List.of(), "ADMIN");
    }

    private static String channel(String topic, List<String> except, String level) {
        return Json.write(Map.of(
                "environment",
                "home",
                "topic",
                topic,
                "except",
                except,
                "kind",
                "state",
                "write",
                level,
                "read",
                level));
    }

    private List<String> retainedUnder(String tree) {
        return get("broker/retained").each("topic").stream()
                .filter(topic -> topic.startsWith(tree + "/"))
                .toList();
    }

    private static LinkReply write(RawLink link, String topic) {
        return link.ask(new LinkRequest.Write(topic, 4, LinkRequest.UNKNOWN_BATTERY, Abilities.TAGS));
    }

    /** With a right tag and proof, whatever the key's scope. */
    private static byte[] seal(Grant key, String topic, long counter) {
        return key.cipher().seal(MessageType.RETAINED, counter, 0, topic, MessageCipher.NO_BINDING, bytes("1234"));
    }

    private Answer sealOverRest(String device, String topic) {
        return call("POST", "devices/" + device + "/seal", Json.write(Map.of("topic", topic, "payload", "MTIzNA==")));
    }

    private Answer open(String device, String topic, byte[] envelope) {
        String body = Json.write(
                Map.of("topic", topic, "envelope", Base64.getEncoder().encodeToString(envelope)));
        return call("POST", "devices/" + device + "/open", body);
    }

    private PrisecClient reader(Mailbox rejections) {
        ClientOptions options = ClientOptions.defaults()
                .withTimeout(Duration.ofMinutes(1))
                .withRejections(rejection -> rejections.add(rejection.topic() + " " + rejection.reason()));
        return PrisecMqtt.connect(
                gateway.mqttUrl(),
                Credentials.parse(admin),
                MqttOptions.defaults().withClient(options));
    }

    private CoapPeer coapOf(String credentials) {
        return new CoapPeer(
                URI.create(gateway.coapUrl()).getPort(), CredentialSecrets.of(Credentials.parse(credentials)));
    }

    private StockMqttClient mqttOf(String credentials) throws Exception {
        Credentials parsed = Credentials.parse(credentials);
        return Version.V5.connect(
                URI.create(gateway.mqttUrl()).getPort(),
                new Visit(parsed.device(), CredentialSecrets.of(parsed).mqttPassword(), "", false, null));
    }
}
