package org.ubipri.prisec.gateway.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.gateway.scenarios.Place.Wire;
import org.ubipri.prisec.gateway.testing.BrokerProcess;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.gateway.testing.RabbitMq;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.mqtt.MqttOptions;

class RabbitMqScenariosTest extends OutsideScenarios {
    private Map<String, String> settings;

    @Override
    TestGateway startGateway() {
        BrokerProcess rabbit = RabbitMq.start();
        broker = rabbit;
        options = MqttOptions.defaults().withLogin(RabbitMq.USER, RabbitMq.PASSWORD);
        settings = Map.of(
                "prisec.broker", rabbit.url(),
                "prisec.broker-user", RabbitMq.USER,
                "prisec.broker-password", RabbitMq.PASSWORD);
        return TestGateway.start(settings);
    }

    @Test
    void aRefusedMessageOrSubscriptionHoldsUpNothingElse() {
        String forbidden = place.id + "/events/" + RabbitMq.FORBIDDEN;
        Member reader = place.reader(Wire.MQTT);
        Member writer = place.enter(Wire.MQTT);

        Delivery refused = writer.client.publishAsync(forbidden, new byte[1]);
        List<Delivery> later = IntStream.range(0, 20)
                .mapToObj(i -> writer.client.publishAsync(place.events, ("" + i).getBytes(UTF_8)))
                .toList();

        assertRefused(refused::await, "ACL");
        later.forEach(Delivery::await);
        IntStream.range(0, 20).forEach(i -> assertThat(reader.nextText()).isEqualTo("" + i));
        assertRefused(() -> writer.listening(forbidden), "ACL");
        writer.listening(place.state).send(place.state, "on");
        assertThat(writer.nextText()).isEqualTo("on");
    }

    @Test
    void aTopicThatWouldBeRewrittenFailsByName() {
        Member member = place.enter(Wire.MQTT);

        for (String topic : List.of(place.events + ".b", place.events + "*")) {
            assertRefused(() -> member.send(topic, "lost"), "rewrites dots");
            assertRefused(() -> member.listening(topic), "rewrites dots");
            assertRefused(() -> gateway.broker().retainedHead(topic), "rewrites dots");
            assertThat(gateway.broker().publish(topic, new byte[1], false)).isCompletedExceptionally();
        }
    }

    @Test
    void aDeviceWithDotsInItsIdGetsItsKeys() {
        Member member = place.enterAs("10.0.0.7").listening(place.events);

        member.send(place.events, "here");

        assertThat(member.nextText()).isEqualTo("here");
    }

    @Test
    void oneGatewayOnPostgresAndThenTwoWorkWithoutSharedSubscriptions() {
        Map<String, String> shared = new HashMap<>(settings);
        shared.put("prisec.database", PostgresServer.shared().newSite());
        try (TestGateway first = TestGateway.start(shared);
                Place site = new Place(first, options)) {
            Member reader = site.reader(Wire.MQTT);
            shared.put(
                    "prisec.master-key", first.directory().resolve("master-key").toString());
            shared.put("prisec.admin-token", first.adminToken());
            try (TestGateway second = TestGateway.start(shared)) {
                site.enter(Wire.MQTT).send(site.events, "both");
                assertThat(reader.nextText()).isEqualTo("both");
                assertThat(second.get("keys").each("writer"))
                        .as("one key for one request")
                        .hasSize(1);
            }
        }
    }

    private static void assertRefused(ThrowingCallable call, String words) {
        assertThatThrownBy(call)
                .hasMessageContaining(words)
                .hasFieldOrPropertyWithValue("reason", Reason.BROKER_REFUSED);
    }
}
