package org.example.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.web.client.RestClient;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.test.AutoConfigurePrisecGateway;
import org.ubipri.prisec.test.InProcessGateway;

@SpringBootTest(
        webEnvironment = WebEnvironment.RANDOM_PORT,
        properties = {
            // The test gateway overrides what is set for the real broker.
            "prisec.ssl.bundle=production",
            "prisec.mqtt.username=production",
            "prisec.mqtt.password=production",
            "prisec.mqtt.topic-prefix=production",
            "server.address=127.0.0.1",
            "management.endpoint.health.show-details=always",
            "management.endpoints.web.exposure.include=health,metrics"
        })
@AutoConfigurePrisecGateway(site = "file:../site.yaml", device = "hub")
class MonitoringTest {
    @Autowired
    InProcessGateway gateway;

    @Autowired
    Incidents incidents;

    @LocalServerPort
    int port;

    @Test
    void healthFollowsTheHubsLevel() {
        assertThat(actuator("health/prisec")).contains("\"UP\"", "SUBSCRIBED");

        gateway.putDeviceLevel("home", "hub", AccessLevel.BLOCKED);
        eventually(() -> assertThat(actuator("health/prisec")).contains("\"DOWN\"", "DENIED"));
        eventually(() -> assertThat(incidents.latest()).contains("DENIED on home/+/temperature"));

        gateway.deleteDeviceLevel("home", "hub");
        eventually(() -> assertThat(actuator("health/prisec")).contains("\"UP\""));
    }

    @Test
    void aBadReadingIsReportedAndCounted() {
        gateway.connect("phone").publish("home/phone/temperature", "warm".getBytes(UTF_8));

        eventually(() ->
                assertThat(incidents.latest()).contains("ventilation.onTemperature failed on home/phone/temperature"));
        assertThat(actuator("metrics/prisec.client.listener.calls")).contains("BAD_PAYLOAD");
    }

    @Test
    void theGatewaysFilesAreNotOnTheClassPath() {
        assertThat(getClass().getResource("/db/migration")).isNull();
        assertThat(getClass().getResource("/org/h2/Driver.class")).isNull();
    }

    private String actuator(String endpoint) {
        return RestClient.create("http://127.0.0.1:" + port)
                .get()
                .uri("/actuator/" + endpoint)
                .exchange((request, response) -> response.bodyTo(String.class));
    }

    private static void eventually(Runnable assertion) {
        await().atMost(1, MINUTES).untilAsserted(assertion::run);
    }
}
