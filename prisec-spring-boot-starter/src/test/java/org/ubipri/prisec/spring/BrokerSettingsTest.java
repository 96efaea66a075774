package org.ubipri.prisec.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.Pki;
import org.ubipri.prisec.gateway.testing.TcpProxy;

class BrokerSettingsTest {
    @TempDir
    Path directory;

    @Test
    void logsInToAnOutsideBrokerOverTlsWithABundlesCertificates() throws Exception {
        Pki pki = new Pki(directory);
        pki.issue("broker", Pki.EC, "ca", 1);
        pki.issue("hub", Pki.EC, "middle", 1);
        int tlsPort = Mosquitto.freePort();
        Recorder recorder = new Recorder();
        try (Mosquitto broker = Mosquitto.start(
                        "listener " + tlsPort + " 127.0.0.1",
                        pki.listener("broker"),
                        "require_certificate true",
                        Mosquitto.logins(directory.resolve("passwords"), Map.of("app", "sesame")));
                ExampleHome home = new ExampleHome(Map.of(
                        "prisec.broker",
                        broker.url(),
                        "prisec.broker-user",
                        "app",
                        "prisec.broker-password",
                        "sesame"))) {
            ApplicationContextRunner application = home.hub()
                    .withBean(Recorder.class, () -> recorder)
                    .withPropertyValues(
                            "prisec.url=mqtts://127.0.0.1:" + tlsPort,
                            "prisec.ssl.bundle=broker",
                            "prisec.mqtt.username=app",
                            "prisec.mqtt.password=sesame",
                            "prisec.mqtt.version=5",
                            "prisec.mqtt.client-id=our-hub",
                            "prisec.mqtt.keep-alive=17",
                            "spring.ssl.bundle.pem.broker.truststore.certificate=" + pki.file("ca.crt"),
                            "spring.ssl.bundle.pem.broker.keystore.certificate=" + pki.file("hub.crt"),
                            "spring.ssl.bundle.pem.broker.keystore.private-key=" + pki.file("hub.key"));

            application.run(context -> {
                context.getBean(PrisecTemplate.class).publish(ExampleHome.HUB, "21");
                assertThat(recorder.messages.next()).isEqualTo("21");
            });
            assertThat(broker.log()).containsPattern("as our-hub \\(p5, c1, k17");

            application
                    .withPropertyValues(
                            "spring.ssl.bundle.pem.broker.truststore.certificate=" + pki.file("stranger.crt"))
                    .run(context -> assertThat((String)
                                    ExampleHome.healthOf(context).getDetails().get("error"))
                            .contains("certificate"));
        }
    }

    @Test
    void leavesAWillAndRetainsAValue() throws Exception {
        try (ExampleHome home = new ExampleHome();
                TcpProxy proxy = new TcpProxy(URI.create(home.gateway.mqttUrl()).getPort())) {
            home.hub()
                    .withPropertyValues(
                            "prisec.url=" + proxy.url(),
                            "prisec.mqtt.will.topic=" + ExampleHome.HUB,
                            "prisec.mqtt.will.payload=unknown")
                    .run(context -> {
                        context.getBean(PrisecTemplate.class).publishRetained(ExampleHome.HUB, 21);
                        Mailbox phone = Mailbox.subscribe(home.connect("phone"), ExampleHome.HUB);
                        assertThat(phone.next()).isEqualTo(ExampleHome.HUB + "=21 retained");

                        proxy.cut();
                        assertThat(phone.next()).isEqualTo(ExampleHome.HUB + "=unknown retained");
                    });
        }
    }
}
