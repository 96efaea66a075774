package org.ubipri.prisec.gateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Subscription;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;

/** For REST tests: one gateway for the class, whose every answer is checked against its OpenAPI description. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class OnGateway extends Rest {
    protected TestGateway gateway;
    protected Description description;
    private final List<PrisecClient> clients = new ArrayList<>();

    protected Map<String, String> properties() {
        return Map.of();
    }

    @BeforeAll
    void startGateway() {
        gateway = TestGateway.start(properties());
        description = new Description(gateway.get("openapi.json").body());
        put("environments/home", "{'type': 'PRIVATE'}");
    }

    @AfterEach
    void closeClients() {
        clients.forEach(PrisecClient::close);
        clients.clear();
    }

    @AfterAll
    void stopGateway() {
        gateway.close();
    }

    @Override
    public String httpUrl() {
        return gateway.httpUrl();
    }

    @Override
    public String adminToken() {
        return gateway.adminToken();
    }

    @Override
    public Answer send(String method, String path, byte[] body, String token, String... headers) {
        Answer answer = super.send(method, path, body, token, headers);
        description.check(method, (path.startsWith("/") ? path : "/api/v1/" + path).split("\\?")[0], answer);
        return answer;
    }

    /** An MQTT client that lasts until the end of the test. */
    protected PrisecClient connect(String credentials) {
        PrisecClient client = PrisecMqtt.connect(
                gateway.mqttUrl(),
                Credentials.parse(credentials),
                MqttOptions.defaults().withClient(ClientOptions.defaults().withTimeout(Duration.ofMinutes(1))));
        clients.add(client);
        return client;
    }

    /** Returns the message as the reader got it. */
    protected static Message exchange(PrisecClient writer, PrisecClient reader, String topic, String text) {
        CompletableFuture<Message> arrival = new CompletableFuture<>();
        try (Subscription subscription = reader.subscribe(topic, arrival::complete)) {
            writer.publish(topic, text.getBytes(UTF_8));
            return arrival.orTimeout(1, TimeUnit.MINUTES).join();
        }
    }
}
