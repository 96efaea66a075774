package org.ubipri.prisec.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.client.CredentialSecrets;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.CoapPeer;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.spi.protocol.Envelope;

/** {@code kill -9} of a busy gateway, {@code -Dtest.kills} times. */
class KillIT {
    private static final int KILLS = Integer.getInteger("test.kills", 3);
    private static final int KEPT_MESSAGES = 40;

    @Test
    void losesNothingThatWasAcknowledged(@TempDir Path home) throws Exception {
        Random random = new Random(Victim.SEED);
        try (Victim gateway = new Victim(home)) {
            Ledger ledger = new Ledger(gateway);
            gateway.openChannel("observed", "home", "observed", "events");
            String device = gateway.enrol("observer", "esp32", "home", "BASIC");
            for (int kill = 1; kill <= KILLS; kill++) {
                try (CoapPeer observer =
                                new CoapPeer(gateway.coapPort(), CredentialSecrets.of(Credentials.parse(device)));
                        Callers callers = new Callers(ledger, random)) {
                    callers.awaitProgress(20 + random.nextInt(100));
                    observer.listen("observed");
                    LockSupport.parkNanos(random.nextInt(20_000_000));
                    assertThat(callers.failures())
                            .as("failures before the kill")
                            .isEmpty();
                    gateway.kill();
                }
                gateway.start();
                if (kill == 1) {
                    keepsMessagesForItsObserver(gateway, Credentials.parse(device));
                }
                ledger.checkLatest();
            }
            ledger.checkAll();
            assertThat(gateway.get("events/verify").at("intact")).isEqualTo(true);
            System.out.printf("Kills, seed %d: %d kills; %s%n", Victim.SEED, KILLS, ledger);
        }
    }

    private static void keepsMessagesForItsObserver(Victim gateway, Credentials device) throws Exception {
        try (PrisecClient mqtt = PrisecMqtt.connect(gateway.mqttUrl(), device, Traffic.PATIENT);
                CoapPeer observer = new CoapPeer(gateway.coapPort(), CredentialSecrets.of(device))) {
            Stream.generate(() -> mqtt.publishAsync("observed", new byte[1]))
                    .limit(KEPT_MESSAGES)
                    .toList()
                    .forEach(Delivery::await);

            observer.listen("observed");

            for (int i = 0; i < KEPT_MESSAGES; i++) {
                assertThat(Envelope.parse(observer.take().frame()).counter()).isEqualTo(i);
            }
        }
    }
}
