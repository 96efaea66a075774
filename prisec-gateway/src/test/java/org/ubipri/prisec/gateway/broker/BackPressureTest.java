package org.ubipri.prisec.gateway.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;
import static org.ubipri.prisec.gateway.testing.Mailbox.subscribe;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.MqttHome;
import org.ubipri.prisec.gateway.testing.TcpProxy;

@ParameterizedClass
@EnumSource(names = {"MOSQUITTO", "MOSQUITTO_MQTT_5"})
class BackPressureTest {
    private static final int BACKLOG = 4096;

    @Parameter
    private MqttHome.Kind kind;

    private MqttHome home;
    private TcpProxy proxy;

    @BeforeEach
    void start(@TempDir Path directory) throws Exception {
        home = new MqttHome(kind, directory, "max_packet_size 100000");
        proxy = new TcpProxy(home.port());
    }

    @AfterEach
    void stop() throws Exception {
        home.close();
        proxy.close();
    }

    @Test
    void aWriterWaitsForAStalledBrokerAndLosesNothing() throws Exception {
        Mailbox reader = subscribe(home.connect("phone"), "kitchen/#");
        PrisecClient writer = home.connect(proxy.url(), home.enrol("oven"), home.options);
        writer.publish("kitchen/temp", bytes("first"));
        reader.next();
        AtomicInteger submitted = new AtomicInteger();
        AtomicInteger delivered = new AtomicInteger();
        proxy.stall();
        Thread loop = new Thread(() -> IntStream.range(0, 5000).forEach(i -> {
            writer.publishAsync("kitchen/temp", bytes("" + i)).whenDone(delivered::incrementAndGet, failure -> {});
            submitted.incrementAndGet();
        }));
        loop.start();
        eventually().until(() -> submitted.get() >= BACKLOG && loop.getState() == Thread.State.WAITING);

        assertThat(submitted).hasValue(BACKLOG);
        assertThat(delivered).hasValue(0);
        proxy.resume();
        assertThat(reader.next(5000)).isEqualTo(numbered(5000));
        eventually().until(() -> delivered.get() == 5000);
    }

    @Test
    void aSlowReaderLeavesItsMessagesWithTheBrokerAndCanStillPublish() {
        PrisecClient writer = home.connect("oven");
        PrisecClient slow = home.connect(proxy.url(), home.enrol("phone"), home.options);
        CompletableFuture<Void> release = new CompletableFuture<>();
        Mailbox handled = new Mailbox();
        slow.subscribe("kitchen/#", message -> {
            release.join();
            handled.add(message.topic() + "=" + new String(message.payload()).strip());
        });
        IntStream.range(0, 1999).forEach(i -> writer.publishAsync("kitchen/temp", bytes(i + " ".repeat(1000))));
        writer.publish("kitchen/temp", bytes("1999"));
        slow.publish("door/bell", bytes("ring"));

        // At most the broker's window of 256, out of two megabytes.
        assertThat(proxy.bytesFromBroker()).isLessThan(300_000);
        release.complete(null);
        assertThat(handled.next(2000)).isEqualTo(numbered(2000));
        if (kind.isMqtt5()) {
            assertThatThrownBy(() -> writer.publish("kitchen/temp", new byte[100_000]))
                    .hasFieldOrPropertyWithValue("reason", Reason.TOO_LARGE)
                    .hasMessageContaining("its limit is 100000");
        }
    }

    private static List<String> numbered(int count) {
        return IntStream.range(0, count).mapToObj(i -> "kitchen/temp=" + i).toList();
    }
}
