package org.ubipri.prisec.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.CloseStack;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.spi.text.Fields;

/** What an application does, and what its health says, while the gateway is down or refuses it. */
class OutageTest {
    private final CloseStack open = new CloseStack();
    private final Recorder recorder = new Recorder();

    @AfterEach
    void close() throws Exception {
        open.closeAll();
    }

    @ParameterizedTest
    @ValueSource(strings = {"embedded broker", "outside broker", "coap"})
    void startsWhileTheGatewayIsDownAndSubscribesOnceItIsUp(String way) throws IOException {
        ExampleHome home = open.push(new ExampleHome(
                way.equals("outside broker")
                        ? Map.of("prisec.broker", open.push(Mosquitto.start()).url())
                        : Map.of()));
        String url = way.equals("coap") ? home.gateway.coapUrl() : home.gateway.mqttUrl();
        home.gateway.stop();

        recording(home)
                .withPropertyValues("prisec.url=" + url, "prisec.timeout=1")
                .run(context -> {
                    assertThat(ExampleHome.healthOf(context).getDetails())
                            .containsEntry("reason", "UNREACHABLE")
                            .containsEntry("subscriptions", Map.of(ExampleHome.TEMPERATURES, "UNREACHABLE"));
                    assertThat(upGaugeOf(context)).isZero();
                    assertThatExceptionOfType(PrisecException.class)
                            .isThrownBy(
                                    () -> context.getBean(PrisecTemplate.class).publish(ExampleHome.HUB, "20"))
                            .matches(failure -> failure.reason() == Reason.UNREACHABLE);

                    home.gateway.restart();
                    ExampleHome.awaitUp(context);
                    home.connect("phone").publish(ExampleHome.PHONE, bytes("21"));

                    assertThat(recorder.messages.next()).isEqualTo("21");
                    assertThat(upGaugeOf(context)).isOne();
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noticesALaterOutageAndItsEnd(boolean overCoap) throws IOException {
        ExampleHome home = open.push(new ExampleHome());
        String url = overCoap ? home.gateway.coapUrl() : home.gateway.mqttUrl();
        recording(home).withPropertyValues("prisec.url=" + url).run(context -> {
            assertThat(ExampleHome.healthOf(context).getStatus()).isEqualTo(Status.UP);

            home.gateway.stop();
            ExampleHome.awaitDown(context, Reason.UNREACHABLE);

            home.gateway.restart();
            ExampleHome.awaitUp(context);
            home.connect("phone").publish(ExampleHome.PHONE, bytes("21"));
            assertThat(recorder.messages.next()).isEqualTo("21");
        });
    }

    @Test
    void tellsOfADeniedSubscriptionAndThenOfARefusedLogin() throws IOException {
        ExampleHome home = open.push(new ExampleHome());
        home.gateway.setLevel("home", "hub", "BLOCKED");
        recording(home).run(context -> {
            assertThat(recorder.events.next()).isEqualTo("DENIED " + ExampleHome.TEMPERATURES);
            ExampleHome.awaitDown(context, Reason.DENIED);
            assertThat(context.getBean(MeterRegistry.class)
                            .get("prisec.client.rejections")
                            .tag("reason", "DENIED")
                            .counter()
                            .count())
                    .isOne();

            home.gateway.setLevel("home", "hub", "GUEST");
            ExampleHome.awaitUp(context);
            home.connect("phone").publish(ExampleHome.PHONE, bytes("21"));
            assertThat(recorder.messages.next()).isEqualTo("21");

            home.gateway.delete("/api/v1/devices/hub/credentials").expectSuccess();
            ExampleHome.awaitDown(context, Reason.LOGIN_REFUSED);
        });

        String password = Fields.parse(Files.readString(home.fileOf("hub"))).text("mqttPassword");
        for (String url : List.of(home.gateway.mqttUrl(), home.gateway.coapUrl())) {
            recording(home).withPropertyValues("prisec.url=" + url).run(context -> {
                ExampleHome.awaitDown(context, Reason.LOGIN_REFUSED);
                assertThat(ExampleHome.healthOf(context).toString()).doesNotContain(password);
            });
        }
        home.hub().withPropertyValues("prisec.url=" + home.gateway.coapUrl()).run(withoutListeners -> {
            assertThatExceptionOfType(PrisecException.class)
                    .isThrownBy(
                            () -> withoutListeners.getBean(PrisecTemplate.class).publish(ExampleHome.HUB, "20"));
            ExampleHome.awaitDown(withoutListeners, Reason.LOGIN_REFUSED);
        });
    }

    @Test
    void isNotUpWhileStoppedNorBehindAProxyInAnOutage() throws IOException {
        ExampleHome home = open.push(new ExampleHome());
        recording(home)
                .withBean(PrisecClient.class, () -> (PrisecClient) new ProxyFactory(home.connect("hub")).getProxy())
                .run(context -> {
                    context.stop();
                    ExampleHome.awaitDown(context, Reason.CLOSED);
                    assertThat(upGaugeOf(context)).isZero();
                    context.start();
                    ExampleHome.awaitUp(context);

                    home.gateway.stop();
                    ExampleHome.awaitDown(context, Reason.UNREACHABLE);
                });
    }

    @Test
    void isUnknownForAClientWhoseConnectionCannotBeSeen() throws IOException {
        ExampleHome home = open.push(new ExampleHome());
        ProxyFactory wrapper = new ProxyFactory(home.connect("hub"));
        wrapper.setOpaque(true);
        recording(home)
                .withBean(PrisecClient.class, () -> (PrisecClient) wrapper.getProxy())
                .run(context -> {
                    assertThat(ExampleHome.healthOf(context).getStatus()).isEqualTo(Status.UNKNOWN);
                    assertThat(upGaugeOf(context)).isZero();
                });
    }

    private ApplicationContextRunner recording(ExampleHome home) {
        return home.hub().withBean(Recorder.class, () -> recorder).withBean(SimpleMeterRegistry.class);
    }

    private static double upGaugeOf(ApplicationContext context) {
        return context.getBean(MeterRegistry.class)
                .get("prisec.client.up")
                .gauge()
                .value();
    }
}
