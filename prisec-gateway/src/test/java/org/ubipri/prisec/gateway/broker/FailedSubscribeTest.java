package org.ubipri.prisec.gateway.broker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.subscribe;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.MqttHome;
import org.ubipri.prisec.gateway.testing.TcpProxy;
import org.ubipri.prisec.mqtt.MqttOptions;

/** A persistent session's backlog outlasts a {@code subscribe} that fails, and a slow handler makes none fail. */
class FailedSubscribeTest {
    @TempDir
    private Path directory;

    private final List<Rejection> rejections = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> release = new CompletableFuture<>();
    private final List<String> backlog = new ArrayList<>();
    private final Mailbox failed = new Mailbox();
    private MqttHome home;
    private TcpProxy proxy;
    private PrisecClient sensor;
    private Credentials phone;

    private void start(MqttHome.Kind kind) throws IOException {
        home = new MqttHome(kind, directory);
        proxy = new TcpProxy(home.port());
        phone = home.enrol("phone");
        sensor = home.connect("sensor");
        try (PrisecClient reader = phone(60)) {
            subscribe(reader, "kitchen/a");
            subscribe(reader, "kitchen/b");
        }
        for (int i = 0; i < 10; i++) {
            publishOnB();
        }
    }

    @AfterEach
    void stop() throws IOException {
        release.complete(null);
        proxy.resume();
        home.close();
        proxy.close();
    }

    @ParameterizedTest
    @CsvSource({"EMBEDDED, false", "MOSQUITTO_MQTT_5, true"})
    void theNextRunGetsTheBacklogAndWhatFollows(MqttHome.Kind kind, boolean interrupted) throws IOException {
        start(kind);
        PrisecClient reader = failToSubscribeToB(interrupted);
        release.complete(null);
        Mailbox later = subscribe(reader, "door/#");
        sensor.publish("door/bell", bytes("ring"));
        later.next();
        reader.close();
        publishOnB();

        assertThat(subscribe(phone(60), "kitchen/b").next(11)).isEqualTo(backlog);
        assertThat(failed.isEmpty()).isTrue();
        assertThat(rejections).isEmpty();
    }

    @Test
    void aSecondAttemptGetsTheBacklogInOrder() throws IOException {
        start(MqttHome.Kind.EMBEDDED);
        PrisecClient reader = failToSubscribeToB(false);
        publishOnB();
        Mailbox second = subscribe(reader, "kitchen/b");
        release.complete(null);

        assertThat(second.next(11)).isEqualTo(backlog);
        assertThat(failed.isEmpty()).isTrue();
        assertThat(rejections).isEmpty();
    }

    @Test
    void aSubscriptionWaitsForItsAnswerBehindASlowHandlersMessages() throws IOException {
        start(MqttHome.Kind.EMBEDDED);
        for (int i = 0; i < 60; i++) {
            sensor.publish("kitchen/a", new byte[1 << 20]);
        }
        PrisecClient reader = phone(3);
        Mailbox large = new Mailbox();
        reader.subscribe("kitchen/a", message -> {
            large.add(message.topic());
            release.copy().completeOnTimeout(null, 250, MILLISECONDS).join();
        });
        large.next(4);
        Mailbox small = subscribe(reader, "kitchen/b");
        release.complete(null);

        assertThat(small.next(10)).isEqualTo(backlog);
        assertThat(large.next(56)).containsOnly("kitchen/a");
        assertThat(rejections).isEmpty();
    }

    /** The backlog has arrived and its key is known, so it is opened and queued behind a handler that is stuck. */
    private PrisecClient failToSubscribeToB(boolean interrupted) {
        sensor.publish("kitchen/a", bytes("first"));
        PrisecClient reader = phone(3);
        Mailbox stuck = new Mailbox();
        reader.subscribe("kitchen/a", message -> {
            stuck.add(message.topic());
            release.join();
        });
        stuck.next();
        proxy.stall();
        if (interrupted) {
            CompletableFuture.delayedExecutor(500, MILLISECONDS).execute(Thread.currentThread()::interrupt);
        }
        assertThatThrownBy(() -> reader.subscribe("kitchen/b", message -> failed.add(message.topic())))
                .isInstanceOf(PrisecException.class);
        assertThat(Thread.interrupted()).isEqualTo(interrupted);
        proxy.resume();
        return reader;
    }

    private void publishOnB() {
        sensor.publish("kitchen/b", bytes("" + backlog.size()));
        backlog.add("kitchen/b=" + backlog.size());
    }

    private PrisecClient phone(int timeoutSeconds) {
        ClientOptions client = ClientOptions.defaults()
                .withTimeout(Duration.ofSeconds(timeoutSeconds))
                .withRejections(rejections::add);
        MqttOptions options = home.options.withClient(client).withPersistentSession("main");
        return home.connect(proxy.url(), phone, options);
    }
}
