package org.ubipri.prisec.gateway.coap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.TestGateway;

/** What the broker will not take fails by name over CoAP, and is not sent again. */
class BrokerRefusalTest {
    private static final String SITE = """
            environments: {home: {type: PRIVATE, devices: {lamp: BASIC}}}
            devices: {lamp: {profile: x86-64-server}}
            channels: {all: {environment: home, topic: "home/#", kind: state, write: BASIC, read: BASIC}}
            """;

    @Test
    void onAnOutsideBroker(@TempDir Path directory) throws Exception {
        Path acl = Files.writeString(directory.resolve("acl"), "topic prisec/#\ntopic home/a\n");
        try (Mosquitto broker = Mosquitto.start(
                        "max_queued_messages 1000",
                        "acl_file " + acl,
                        "max_packet_size 5000",
                        "retain_available false");
                TestGateway gateway =
                        TestGateway.start(Map.of("prisec.broker", broker.url(), "prisec.broker-mqtt-version", "5"));
                PrisecClient lamp = lampOf(gateway)) {
            assertRefused(() -> lamp.publish("home/b", new byte[0]), "ACL");
            assertRefused(() -> lamp.publish("home/a", new byte[6000]), "too large");
            assertRefused(() -> lamp.publishRetained("home/a", new byte[1]), "broker: refused");
            lamp.publish("home/a", new byte[1]);

            assertThat(gateway.call("GET", "/actuator/prometheus", null).body())
                    .contains("prisec_bridge_messages_total{direction=\"coap_to_mqtt\",outcome=\"refused\"} 3.0");
        }
    }

    @Test
    void pastTheEmbeddedBrokersQuota() {
        try (TestGateway gateway = TestGateway.start(Map.of("prisec.limits.retained-values", "1"));
                PrisecClient lamp = lampOf(gateway)) {
            lamp.publishRetained("home/a", new byte[1]);

            assertRefused(() -> lamp.publishRetained("home/b", new byte[1]), "quota");
        }
    }

    private static PrisecClient lampOf(TestGateway gateway) {
        gateway.call("POST", "site", SITE, gateway.adminToken()).expectSuccess();
        return PrisecCoap.connect(
                gateway.coapUrl(),
                Credentials.parse(gateway.post("devices/lamp/credentials", null).body()));
    }

    private static void assertRefused(ThrowingCallable publication, String words) {
        assertThatThrownBy(publication)
                .hasFieldOrPropertyWithValue("reason", Reason.BROKER_REFUSED)
                .hasMessageContaining(words);
    }
}
