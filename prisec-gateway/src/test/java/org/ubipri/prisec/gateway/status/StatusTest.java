package org.ubipri.prisec.gateway.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.gateway.testing.RawLink;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;

class StatusTest extends OnGateway {
    @BeforeAll
    void aChannel() {
        openChannel("readings", "home", "readings/#", "events");
    }

    @Test
    void aDeviceIsSeenAndConnectedAndALaterOneOfItsIdInheritsNothing() {
        String credentials = enrol("lamp", "esp32", "home", "BASIC");
        assertThat(status("lamp").json())
                .containsEntry("lastSeen", null)
                .containsEntry("connected", false)
                .containsEntry("attention", List.of("NEVER_SEEN"));

        Instant before = Instant.now().minusMillis(1);
        try (PrisecClient lamp = connect(credentials)) {
            assertThatThrownBy(() -> lamp.publish("elsewhere", new byte[1])).isInstanceOf(PrisecException.class);
            assertThat(lastSeen("lamp")).isBetween(before, Instant.now());
            assertThat(status("lamp").json()).containsEntry("connected", true).containsEntry("attention", List.of());
            assertThat(status("lamp").text("lastRefusal.code")).isEqualTo("NO_CHANNEL");
            assertThat(get("standings?connected=true").each("id")).containsExactly("lamp");
            assertThat(get("devices?connected=true").each("id")).containsExactly("lamp");
            assertThat(get("standings?connected=false").each("id")).doesNotContain("lamp");
        }
        await().until(() -> status("lamp").at("connected").equals(false));

        delete("devices/lamp");
        put("devices/lamp", "{'profile': 'esp32'}");
        assertThat(status("lamp").json()).containsEntry("lastSeen", null).containsEntry("attention", List.of());
    }

    @Test
    void oldCredentialsAreAFailingLoginUntilTheDeviceGetsIn() {
        String old = enrol("lock", "esp32", "home", "BASIC");
        String current = post("devices/lock/credentials", null).body();

        assertThatThrownBy(() -> connect(old)).isInstanceOf(PrisecException.class);
        assertThat(status("lock").json()).containsEntry("lastSeen", null).containsEntry("connected", false);
        assertThat(status("lock").text("lastFailedLogin")).isNotNull();
        assertThat(get("standings?attention=failing_logins").each("id")).containsExactly("lock");

        assertThat(get("devices?attention=failing_logins").each("id")).containsExactly("lock");

        connect(current);
        assertThat(status("lock").at("attention")).isEqualTo(List.of());
    }

    @Test
    void renewalsCostNoWriteAndTheLastSurvivesARestartWithTheBattery() {
        try (RawLink sensor = new RawLink(gateway.coapUrl(), enrol("sensor", "esp32", "home", "BASIC"))) {
            LinkRequest write = new LinkRequest.Write("readings/sensor", 8, 5, Abilities.TAGS);
            long keyId = ((LinkReply.Grant) sensor.ask(write)).keyId();
            Instant first = lastSeen("sensor");
            double commits = commits();

            for (int i = 0; i < 50; i++) {
                sensor.ask(new LinkRequest.Renew(keyId, 5));
                status("sensor");
            }

            assertThat(commits() - commits)
                    .as("the clock of ages saves itself now and then")
                    .isLessThan(10);
            assertThat(lastSeen("sensor")).isAfter(first);
        }
        Answer before = status("sensor");
        gateway.restart();

        assertThat(status("sensor").json()).isEqualTo(before.json()).containsEntry("attention", List.of("LOW_BATTERY"));
        assertThat(before.text("battery")).isEqualTo("5");
        assertThat(metrics("prisec_devices_attention{reason=\"LOW_BATTERY\"}")).containsExactly(1.0);
    }

    @Test
    void aRenewalOfARetiredKeyAndAnAdministratorsSealAreNoSignOfLife() {
        try (RawLink valve = new RawLink(gateway.coapUrl(), enrol("valve", "esp32", "home", "BASIC"))) {
            long keyId = ((LinkReply.Grant) valve.ask(new LinkRequest.Write("readings/valve", 8, 90, Abilities.TAGS)))
                    .keyId();
            post("keys/" + keyId + "/retire", null);
            Instant seen = lastSeen("valve");
            String message = "{\"topic\": \"readings/valve\", \"payload\": \"AA==\"}";

            valve.ask(new LinkRequest.Renew(keyId, 90));
            post("devices/valve/seal", message);
            assertThat(lastSeen("valve")).isEqualTo(seen);

            call("POST", "devices/valve/seal", message, token("device:valve")).expect(200);
            assertThat(lastSeen("valve")).isAfter(seen);
        }
    }

    @Test
    void withAnOutsideBrokerConnectionsAreUnknownAndSilenceIsStillNoticed() throws Exception {
        try (Mosquitto broker = Mosquitto.start();
                TestGateway other =
                        TestGateway.start(Map.of("prisec.broker", broker.url(), "prisec.limits.silent-seconds", "1"))) {
            try (RawLink bell = new RawLink(other.coapUrl(), other.enrol("bell", "esp32"))) {
                bell.ask(new LinkRequest.Listen("nothing", Abilities.TAGS));
            }

            await().until(() -> other.get("summary").text("attention.SILENT").equals("1"));
            assertThat(other.get("standings?attention=SILENT").each("id")).containsExactly("bell");
            assertThat(other.get("devices/bell/status").json()).containsEntry("connected", null);
            other.call("GET", "standings?connected=false", null).expect(409);
            other.delete("devices/bell/credentials");
            assertThat(other.get("devices/bell/status").at("attention")).isEqualTo(List.of());
        }
    }

    private double commits() {
        return metrics("prisec_store_commit_seconds_count").sum();
    }

    private Instant lastSeen(String device) {
        return Instant.parse(status(device).text("lastSeen"));
    }

    private Answer status(String device) {
        return get("devices/" + device + "/status");
    }
}
