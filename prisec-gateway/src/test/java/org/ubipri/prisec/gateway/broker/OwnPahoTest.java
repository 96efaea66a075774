package org.ubipri.prisec.gateway.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;
import static org.ubipri.prisec.gateway.testing.Mailbox.subscribe;

import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.MqttHome;
import org.ubipri.prisec.gateway.testing.StockMqttClient;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Version;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Visit;
import org.ubipri.prisec.gateway.testing.TcpProxy;

/** PRISEC over an application's Paho client, which goes on with work of its own. */
@ParameterizedClass
@EnumSource(Version.class)
class OwnPahoTest {
    @Parameter
    private Version version;

    private MqttHome home;
    private TcpProxy proxy;
    private StockMqttClient app;
    private Credentials phone;
    private PrisecClient sealed;
    private PrisecClient sensor;

    @BeforeEach
    void start(@TempDir Path directory) throws Exception {
        home = new MqttHome(MqttHome.Kind.MOSQUITTO, directory);
        proxy = new TcpProxy(home.port());
        sensor = home.connect("sensor");
        app = version.connect(proxy.port(), new Visit(null, null, "app", false, null));
        phone = home.enrol("phone");
        sealed = app.attach(phone, home.options);
    }

    @AfterEach
    void stop() throws Exception {
        sealed.close();
        app.close();
        home.close();
        proxy.close();
    }

    @Test
    void theApplicationKeepsItsCallbackAndItsConnection() throws Exception {
        app.subscribe("own/#", 1);
        Mailbox wide = subscribe(sealed, "state/#");
        Mailbox narrow = subscribe(sealed, "state/+");
        Mailbox doors = subscribe(sensor, "door/#");
        sensor.publishRetained("state/heat", bytes("on"));
        IntStream.range(0, 300).forEach(i -> sealed.publishAsync("door/bell", bytes("" + i)));
        app.publish("own/note", "clear");

        assertThat(app.received.next()).isEqualTo("own/note=clear");
        assertThat(wide.next()).isEqualTo("state/heat=on retained");
        assertThat(narrow.next()).isEqualTo("state/heat=on retained");
        assertThat(doors.next(300))
                .isEqualTo(
                        IntStream.range(0, 300).mapToObj(i -> "door/bell=" + i).toList());

        sealed.close();
        sensor.publish("state/heat", bytes("off"));
        app.publish("own/note", "still here");
        assertThat(app.received.next()).isEqualTo("own/note=still here");
    }

    @Test
    void aKeyArrivesBehindABacklogLongerThanTheClientHolds() throws Exception {
        Mailbox kitchen = subscribe(sealed, "kitchen/#");
        proxy.stall();
        IntStream.range(0, 7999).forEach(i -> sensor.publishAsync("kitchen/temp", bytes("" + i)));
        sensor.publish("kitchen/temp", bytes("7999"));
        proxy.resume();

        assertThat(kitchen.next(8000))
                .isEqualTo(IntStream.range(0, 8000)
                        .mapToObj(i -> "kitchen/temp=" + i)
                        .toList());
    }

    @Test
    void aHandlerThatIsStuckOrPublishesStopsNothingElse() throws Exception {
        app.subscribe("own/#", 1);
        Mailbox doors = subscribe(sensor, "door/#");
        CompletableFuture<Void> release = new CompletableFuture<>();
        sealed.subscribe("kitchen/#", message -> {
            release.join();
            if (message.payload().length == 0) {
                sealed.publish("door/bell", bytes("done"));
            }
        });
        IntStream.range(0, 7000).forEach(i -> sensor.publishAsync("kitchen/temp", bytes("" + i)));
        sensor.publish("kitchen/temp", new byte[0]);
        app.publish("own/note", "clear");

        assertThat(app.received.next()).isEqualTo("own/note=clear");
        release.complete(null);
        assertThat(doors.next()).isEqualTo("door/bell=done");
    }

    @Test
    void subscriptionsComeBackWhenTheApplicationReconnects() throws Exception {
        Mailbox states = subscribe(sealed, "state/#");
        Mailbox doors = subscribe(sensor, "door/#");
        proxy.cut();
        eventually().until(() -> !app.isConnected());
        sensor.publishRetained("state/heat", bytes("on"));
        sealed.publishAsync("door/bell", bytes("ring"));
        assertThatThrownBy(() -> app.attach(phone, home.options)).hasMessageContaining("until it is connected");
        eventually().ignoreExceptions().until(app::reconnect);

        assertThat(states.next()).isEqualTo("state/heat=on retained");
        assertThat(doors.next()).isEqualTo("door/bell=ring");
        assertThat(home.rejections.next()).isEqualTo("state/# MISSED");
    }

    @Test
    void whatPahoCannotDoIsRefused() {
        assertThatThrownBy(() -> app.attach(phone, home.options.withPersistentSession("main")))
                .hasMessageContaining("use PrisecMqtt.connect");
        if (version == Version.V3_1_1) {
            assertThatThrownBy(() -> sealed.publish("door/🔒", bytes("a"))).hasMessageContaining("emoji");
        } else {
            sealed.publish("door/🔒", bytes("a"));
        }
        assertThat(app.isConnected()).isTrue();
    }
}
