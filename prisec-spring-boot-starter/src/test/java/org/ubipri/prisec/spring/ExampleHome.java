package org.ubipri.prisec.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.CloseStack;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spring.autoconfigure.PrisecAutoConfiguration;

/** A real gateway with the example site, and applications that are its hub. */
final class ExampleHome implements AutoCloseable {
    static final String TEMPERATURES = "home/+/temperature";
    static final String PHONE = "home/phone/temperature";
    static final String HUB = "home/hub/temperature";

    final TestGateway gateway;
    private final CloseStack clients = new CloseStack();

    ExampleHome() throws IOException {
        this(Map.of());
    }

    ExampleHome(Map<String, String> settings) throws IOException {
        gateway = TestGateway.start(settings);
        String site = Files.readString(Path.of("../examples/site.yaml"));
        for (Object issued : (List<?>) gateway.post("/api/v1/site?credentials=true", site)
                .expectSuccess()
                .at("credentials")) {
            Files.writeString(fileOf(Fields.of(issued).text("device")), Json.write(issued));
        }
    }

    static ApplicationContextRunner bareApplication() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        PrisecAutoConfiguration.class, JacksonAutoConfiguration.class, SslAutoConfiguration.class));
    }

    static Health healthOf(ApplicationContext context) {
        return context.getBean("prisecHealthIndicator", HealthIndicator.class).health();
    }

    static void awaitUp(ApplicationContext context) {
        eventually()
                .untilAsserted(() -> assertThat(healthOf(context).getStatus()).isEqualTo(Status.UP));
    }

    static void awaitDown(ApplicationContext context, Reason reason) {
        eventually()
                .untilAsserted(() -> assertThat(healthOf(context).getDetails()).containsEntry("reason", reason.name()));
        assertThat(healthOf(context).getStatus()).isEqualTo(Status.DOWN);
    }

    ApplicationContextRunner hub() {
        return bareApplication()
                .withPropertyValues("prisec.url=" + gateway.mqttUrl(), "prisec.credentials=" + fileOf("hub"));
    }

    Path fileOf(String device) {
        return gateway.directory().resolve(device + ".json");
    }

    Credentials credentials(String device) {
        try {
            return Credentials.read(Files.readAllBytes(fileOf(device)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    PrisecClient connect(String device) {
        return clients.push(PrisecMqtt.connect(gateway.mqttUrl(), credentials(device)));
    }

    @Override
    public void close() throws Exception {
        clients.closeAll();
        gateway.close();
    }
}
