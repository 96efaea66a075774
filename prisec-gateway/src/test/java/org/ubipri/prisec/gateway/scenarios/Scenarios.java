package org.ubipri.prisec.gateway.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestInstance.Lifecycle;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.scenarios.Place.Wire;
import org.ubipri.prisec.gateway.testing.RawLink;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.ProofKeys;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/** Whole stories, told through REST and the public client alone, over each transport. Subclasses choose the broker. */
@TestInstance(Lifecycle.PER_CLASS)
abstract class Scenarios {
    TestGateway gateway;
    Place place;
    MqttOptions options = MqttOptions.defaults();

    abstract TestGateway startGateway();

    @BeforeAll
    void start() {
        gateway = startGateway();
    }

    @AfterAll
    void stop() throws Exception {
        gateway.close();
    }

    @BeforeEach
    void build() {
        place = new Place(gateway, options);
    }

    @AfterEach
    void leave() {
        place.close();
    }

    @ParameterizedTest
    @EnumSource
    void payloadsFromNothingToTenMebibytesReachBothTransports(Wire wire) {
        List<Member> readers = List.of(place.reader(Wire.MQTT), place.reader(Wire.COAP));
        Member writer = place.enter(wire);

        for (int size : new int[] {0, 1, 65_536, 10 << 20}) {
            byte[] payload = new byte[size];
            new Random(size).nextBytes(payload);
            writer.client.publish(place.events, payload);
            readers.forEach(reader -> assertThat(reader.nextMessage().payload()).isEqualTo(payload));
        }
        readers.forEach(reader -> assertThat(reader.rejections).isEmpty());
    }

    @ParameterizedTest
    @EnumSource
    void aReaderMissesWhatIsSentWhileItIsAwayAndResumesByItself(Wire wire) {
        Member stays = place.reader(wire);
        Member leaves = place.reader(wire);
        Member writer = place.enter(wire);
        writer.send(place.events, "before");
        assertThat(leaves.nextText()).isEqualTo("before");

        place.setLevel(leaves, "BLOCKED");
        eventually().until(() -> leaves.refusal() == Reason.DENIED);
        writer.send(place.events, "meanwhile");
        assertThat(stays.nextText() + " " + stays.nextText()).isEqualTo("before meanwhile");
        place.setLevel(leaves, "GUEST");
        eventually().until(() -> leaves.refusal() == null);
        // Until its hint arrives, an MQTT writer still seals with the key from before the reader came back.
        eventually().until(() -> {
            writer.send(place.events, "after");
            return !leaves.messages.isEmpty();
        });

        assertThat(leaves.nextText()).isEqualTo("after");
        assertThat(stays.nextText()).isEqualTo("after");
    }

    @ParameterizedTest
    @EnumSource
    void noMessageIsLostWhileKeysAreRetiredUnderABusyWriter(Wire wire) {
        Member reader = place.reader(wire);
        Member writer = place.enter(wire);

        List<Delivery> deliveries = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            deliveries.add(
                    writer.client.publishAsync(place.events, Integer.toString(i).getBytes(UTF_8)));
            if (i % 100 == 50) {
                // A CoAP writer seals a message again only once, so no message may meet two retirements.
                deliveries.get(i - 45).await();
                place.setLevel(writer, i == 150 ? "GUEST" : "ADMIN");
            }
        }

        for (int i = 0; i < 300; i++) {
            assertThat(reader.nextText()).isEqualTo(Integer.toString(i));
        }
    }

    @ParameterizedTest
    @EnumSource
    void liveTrafficFollowsLevelPlaceAndPolicy(Wire wire) {
        Member reader = place.reader(wire);
        Member writer = place.enter(wire);
        Supplier<Suite> suiteInUse = () -> {
            // At this size AES-GCM is the cheapest, on the fast path or off it.
            writer.send(place.events, "x".repeat(1024));
            return reader.nextMessage().suite();
        };
        assertThat(suiteInUse.get()).isEqualTo(Suite.AES_128_GCM);

        gateway.put("environments/" + place.id, "{'type': 'PUBLIC'}");
        eventually().until(suiteInUse::get, Suite.AES_192_GCM::equals);
        place.setLevel(writer, "ADMIN");
        eventually().until(suiteInUse::get, Suite.AES_256_GCM::equals);
        try {
            gateway.put("policy", "{'deny': ['AES-256-GCM']}");
            eventually().until(suiteInUse::get, suite -> suite != Suite.AES_256_GCM && suite.keyBits() == 256);
        } finally {
            gateway.put("policy", "{}");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aStayEndsByItselfAndItsWriterIsThenRefused(Wire wire) {
        Member writer = place.reader(wire);
        writer.send(place.events, "in time");

        gateway.put("environments/" + place.id + "/devices/" + writer.id, "{'level': 'GUEST', 'ttlSeconds': 1}");

        eventually().until(() -> writer.refusal() == Reason.DENIED);
        eventually()
                .untilAsserted(() -> assertThatThrownBy(() -> writer.send(place.events, "too late"))
                        .hasFieldOrPropertyWithValue("reason", Reason.DENIED));
    }

    @ParameterizedTest
    @EnumSource
    void aRestartedLockObeysTheNextCommandAndNoOldOne(Wire wire) throws Exception {
        BlockingQueue<byte[]> envelopes = new LinkedBlockingQueue<>();
        Member lock = place.enter(wire).listening(place.commands);
        Member phone = place.enter(wire);
        try (Broker.Subscription tap =
                gateway.broker().subscribe(TopicFilter.parse(place.commands), (topic, bytes) -> envelopes.add(bytes))) {
            phone.send(place.commands, "unlock");
            assertThat(lock.nextText()).isEqualTo("unlock");

            Member restarted = place.restart(lock, wire).listening(place.commands);
            gateway.broker().publish(place.commands, envelopes.take(), false).join();
            assertThat(restarted.nextRejection()).isEqualTo(Reason.BEFORE_JOIN);
            phone.send(place.commands, "lock");

            assertThat(restarted.nextText()).isEqualTo("lock");
        }
    }

    @ParameterizedTest
    @EnumSource
    void neitherAReaderNorADeletedOneCanSpeakForTheWriterOrShutItOut(Wire wire) throws Exception {
        Member reader = place.reader(wire);
        Member writer = place.enter(wire);
        String guest = gateway.enrol(place.id + "-guest", "redmi-note-3", place.id, "GUEST");
        writer.send(place.events, "first");
        Message first = reader.nextMessage();
        assertThat(first.writerProven()).isTrue();
        assertThat(first.sealedAt().orElseThrow()).isBetween(Instant.now().minusSeconds(60), Instant.now());
        long keyId = Long.parseLong(
                gateway.get("keys?writer=" + writer.id).each("id").get(0));
        LinkReply.Grant grant;
        try (RawLink link = new RawLink(gateway.coapUrl(), guest)) {
            grant = (LinkReply.Grant) link.ask(new LinkRequest.Read(keyId, Abilities.TAGS));
        }
        ProofKeys madeUp = ProofKeys.ofWriter(grant.proving().keys().proof(), grant.key());
        gateway.delete("devices/" + place.id + "-guest");

        for (ProofKeys keys : List.of(madeUp, ProofKeys.PLAIN)) {
            byte[] forged = new MessageCipher(keyId, grant.suite(), grant.key(), keys)
                    .seal(MessageType.LIVE, 1_000_000, 0, place.events, new byte[0], "forged".getBytes(UTF_8));
            gateway.broker().publish(place.events, forged, false).join();
            assertThat(reader.nextRejection()).isEqualTo(Reason.BAD_PROOF);
        }
        writer.send(place.events, "second");

        assertThat(reader.nextText()).isEqualTo("second");
    }

    @ParameterizedTest
    @EnumSource
    void aReaderThatComesTooLateForATagGetsTheRetainedValueByAskingTheGateway(Wire wire) {
        Member early = place.enter(wire).listening(place.state);
        place.enter(wire).client.publishRetained(place.state, "21.5".getBytes(UTF_8));
        assertThat(early.nextText()).isEqualTo("21.5");

        Message late = place.enter(wire).listening(place.state).nextMessage();

        assertThat(late.payload()).asString(UTF_8).isEqualTo("21.5");
        assertThat(late.writerProven()).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void badMessagesAreNamedAndCostNoConnection(Wire wire) throws Exception {
        BlockingQueue<byte[]> envelopes = new LinkedBlockingQueue<>();
        Member reader = place.reader(wire);
        Member writer = place.enter(wire);
        byte[] sealed;
        try (Broker.Subscription tap =
                gateway.broker().subscribe(TopicFilter.parse(place.events), (topic, bytes) -> envelopes.add(bytes))) {
            writer.send(place.events, "first");
            sealed = envelopes.take();
        }
        byte[] flipped = sealed.clone();
        flipped[flipped.length - 1] ^= 1;
        byte[] foreign = HexFormat.of().parseHex("b0ffff7f00" + "00".repeat(20));

        for (byte[] bad : List.of(flipped, sealed, Arrays.copyOf(sealed, 1), "21.5".getBytes(UTF_8), foreign)) {
            gateway.broker().publish(place.events, bad, false).join();
        }
        gateway.broker().publish(place.events + "/moved", sealed, false).join();
        writer.send(place.events, "second");

        assertThat(reader.nextText() + " " + reader.nextText()).isEqualTo("first second");
        assertThat(reader.rejections)
                .containsExactly(
                        Reason.BAD_PROOF,
                        Reason.DUPLICATE,
                        Reason.MALFORMED,
                        Reason.NOT_SEALED,
                        Reason.UNKNOWN_KEY,
                        Reason.BAD_PROOF);
    }

    @ParameterizedTest
    @EnumSource
    void aHandlerMayThrowBlockAndPublish(Wire wire) {
        Member listener = place.enter(wire).listening(place.state);
        Member relay = place.enter(wire);
        Semaphore gate = new Semaphore(0);
        relay.client.subscribe(place.events, message -> {
            gate.acquireUninterruptibly();
            relay.client.publish(place.state, message.payload());
            throw new IllegalStateException("as handlers do");
        });

        relay.send(place.events, "one");
        relay.send(place.events, "two");
        gate.release(2);

        assertThat(listener.nextText() + " " + listener.nextText()).isEqualTo("one two");
    }

    @ParameterizedTest
    @EnumSource
    void clientsAndARetainedValueOutliveARestartOfTheGateway(Wire wire) {
        Member reader = place.reader(wire);
        Member writer = place.enter(wire);
        writer.client.publishRetained(place.state, "21.5".getBytes(UTF_8));

        gateway.restart();

        Message retained = place.enter(wire).listening(place.state).nextMessage();
        assertThat(retained.payload()).asString(UTF_8).isEqualTo("21.5");
        assertThat(retained.retained()).isTrue();
        eventually().until(() -> {
            writer.send(place.events, "again");
            return !reader.messages.isEmpty();
        });
    }

    @ParameterizedTest
    @EnumSource
    void aCoapReaderMissesNothingThatIsSentJustAfterARestart(Wire writersWire) {
        Member reader = place.reader(Wire.COAP);
        Member writer = place.enter(writersWire);

        gateway.restart();
        for (int i = 0; i < 40; i++) {
            writer.send(place.events, "message " + i);
        }

        for (int i = 0; i < 40; i++) {
            assertThat(reader.nextText()).isEqualTo("message " + i);
        }
    }

    static ConditionFactory eventually() {
        return Awaitility.await().atMost(Member.PATIENCE).pollInterval(Duration.ofMillis(20));
    }
}
