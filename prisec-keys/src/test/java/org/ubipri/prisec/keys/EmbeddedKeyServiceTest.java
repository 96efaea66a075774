package org.ubipri.prisec.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.ubipri.prisec.keys.Flat.assertFails;

import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Subscription;
import org.ubipri.prisec.mqtt.MqttOptions;

class EmbeddedKeyServiceTest {
    @AutoClose
    private final Flat flat = new Flat();

    private final EmbeddedKeyService keys = flat.keys;

    @Test
    void aRefusedSubscriptionStartsByItselfOnEntryAndAStayRunsOut() {
        flat.openChannel("events");
        PrisecClient phone = flat.connect("phone");
        keys.deleteUserLevel("flat", "phone");
        Subscription subscription = phone.subscribe("lamp/#", message -> {});
        assertThat(subscription.refusal()).contains(Reason.DENIED);

        keys.putUserLevel("flat", "phone", AccessLevel.GUEST, Duration.ofMinutes(1));
        await().until(() -> subscription.refusal().isEmpty());

        flat.clock.addAndGet(61_000);
        assertThat(phone.subscribe("lamp/later", message -> {}).refusal()).contains(Reason.DENIED);
    }

    @Test
    void theStandingLevelCountsAgainAfterATimedOne() {
        flat.openChannel("events");
        PrisecClient phone = flat.connect("phone");
        keys.putUserLevel("flat", "phone", AccessLevel.BLOCKED, Duration.ofMinutes(1));
        assertThat(phone.subscribe("lamp/now", message -> {}).refusal()).contains(Reason.DENIED);

        flat.clock.addAndGet(61_000);
        assertThat(phone.subscribe("lamp/later", message -> {}).refusal()).isEmpty();
    }

    @Test
    void aDeletedDeviceLeavesItsListToNobody() {
        keys.putDevice("phone", "{\"profile\": \"esp32\"}");
        keys.putChannel("lamp", """
                {"environment": "flat", "topic": "lamp/#", "kind": "events", "write": 2, "read": 2, "readers": ["phone"]}""");

        keys.deleteDevice("phone");

        assertThat(flat.connect("phone").subscribe("lamp/#", message -> {}).refusal())
                .contains(Reason.DENIED);
    }

    @Test
    void aDevicesOwnLevelCountsBeforeItsOwners() {
        flat.openChannel("events");
        PrisecClient phone = flat.connect("phone");
        keys.putDeviceLevel("flat", "phone", AccessLevel.BLOCKED);
        assertFails(Reason.DENIED, () -> phone.publish("lamp/state", new byte[1]));

        keys.deleteDeviceLevel("flat", "phone");
        assertFails(Reason.NO_BROKER, () -> phone.publish("lamp/state", new byte[1]));
    }

    @Test
    void aStayMayBeAsLongAsADurationCanBe() {
        flat.openChannel("events");
        PrisecClient phone = flat.connect("phone");
        keys.deleteUserLevel("flat", "phone");

        keys.putUserLevel("flat", "phone", AccessLevel.GUEST, Duration.ofSeconds(Long.MAX_VALUE));

        assertThat(phone.subscribe("lamp/#", message -> {}).refusal()).isEmpty();
    }

    @Test
    void revokedCredentialsGetNothing() {
        flat.openChannel("events");
        PrisecClient phone = flat.connect("phone");
        keys.revokeCredentials("phone");
        assertFails(Reason.LOGIN_REFUSED, () -> phone.publish("lamp/state", new byte[1]));
    }

    @Test
    void mistakesAreNamed() {
        assertThatThrownBy(() -> keys.deleteUserLevel("flta", "phone"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessage("there is no environment 'flta'");
        assertThatThrownBy(() -> keys.putDevice("phone", "{\"profile\": \"esp23\"}"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("profile", "esp32");
        assertFails(Reason.UNREACHABLE, () -> keys.serveCoap(flat.address))
                .withMessageContaining("free that port or choose another");
        assertThatThrownBy(() -> keys.serveMqtt(
                        "mqtt://127.0.0.1:" + flat.address.getPort(),
                        MqttOptions.defaults().withPersistentSession("main")))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("leave it out");
        keys.close();
        assertFails(Reason.CLOSED, () -> keys.issueCredentials("phone"));
    }
}
