package org.ubipri.prisec.gateway.devices;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.recovery.Restore;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.gateway.testing.RawLink;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.Declaration;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.suite.Suite;

/** What a client declares shows over REST, and holds across restarts, restores and replicas. */
class DeclaringClientTest {
    private static final long ONLY_AES_256_GCM = 1 << 2;
    private static final long ONLY_AES_128_GCM = 1;

    private String writer;
    private String reader;

    @Test
    void theRestApiAgreesWithWhatTheClientMeets() {
        try (TestGateway gateway = TestGateway.start()) {
            furnish(gateway);
            assertThat(gateway.get("devices/reader/credentials").json()).containsEntry("declaredSuites", null);

            listen(gateway, ONLY_AES_256_GCM);

            assertThat(gateway.get("devices/reader/credentials").at("declaredSuites"))
                    .isEqualTo(List.of("AES-256-GCM"));
            assertThat(gateway.get("events?device=reader&type=CHANGE&limit=1").each("detail"))
                    .containsExactly("its client has AES-256-GCM");
            assertThat(gateway.get("devices/writer/access?topic=home/writer").text("suite"))
                    .isEqualTo("AES-256-GCM");
            assertThat(gateway.post("selections", "{'device': 'reader', 'level': 'GUEST', 'environment': 'PRIVATE'}")
                            .body())
                    .contains("the device does not implement it")
                    .containsPattern("^\\{\\s*\"suite\": ?\"AES-256-GCM\"");

            gateway.setLevel("home", "writer", "ADMIN");
            listen(gateway, ONLY_AES_128_GCM);
            assertThat(suiteOfNextKey(gateway)).isEqualTo(Suite.SPECK128_256_GCM);
            assertThat(listen(gateway, ONLY_AES_128_GCM)).isEqualTo(new LinkReply.Refused(Reason.NO_SUITE));
            assertThat(gateway.get("devices/reader/access?topic=home/writer").text("why"))
                    .contains("It cannot read: the client of reader has declared AES-128-GCM, and needs another here");
        }
    }

    @Test
    void aDeclarationOutlastsARestartAndARestore(@TempDir Path directory) {
        Path backup = directory.resolve("backup");
        Path data = directory.resolve("data");
        try (TestGateway first = TestGateway.start()) {
            furnish(first);
            listen(first, ONLY_AES_256_GCM);
            first.restart();
            assertThat(suiteOfNextKey(first)).isEqualTo(Suite.AES_256_GCM);
            first.backUp(backup);
            first.stop();
            Path key = first.directory().resolve("master-key");
            Restore.run(backup, data, new MasterKeyFile(key), null, List.of());

            try (TestGateway restored =
                    TestGateway.start(Map.of("prisec.data", data.toString(), "prisec.master-key", key.toString()))) {
                assertThat(suiteOfNextKey(restored)).isEqualTo(Suite.AES_256_GCM);
                assertThat(restored.get("devices/reader/credentials").at("declaredSuites"))
                        .isEqualTo(List.of("AES-256-GCM"));
            }
        }
    }

    @Test
    void aDeclarationAtOneReplicaCountsAtAnother() {
        String database = PostgresServer.shared().newSite();
        try (Mosquitto broker = Mosquitto.start();
                TestGateway one =
                        TestGateway.start(Map.of("prisec.database", database, "prisec.broker", broker.url()));
                TestGateway two = one.startReplica()) {
            furnish(one);
            listen(two, 0);
            assertThat(suiteOfNextKey(two)).isEqualTo(Suite.SPECK128_128_GCM);

            listen(one, ONLY_AES_256_GCM);
            assertThat(suiteOfNextKey(two)).isEqualTo(Suite.AES_256_GCM);

            listen(two, -1);
            assertThat(suiteOfNextKey(one)).isEqualTo(Suite.SPECK128_128_GCM);
        }
    }

    private void furnish(TestGateway gateway) {
        gateway.put("environments/home", "{'type': 'PRIVATE'}");
        gateway.openChannel("states", "home", "home/{writer}", "state");
        writer = gateway.enrol("writer", "armv8-no-aes", "home", "GUEST");
        reader = gateway.enrol("reader", "armv8-no-aes", "home", "GUEST");
    }

    private LinkReply listen(TestGateway gateway, long suites) {
        try (RawLink link = new RawLink(gateway.coapUrl(), reader)) {
            return link.ask(new LinkRequest.Listen(
                    "home/writer", Abilities.TAGS, new Declaration(suites, Implementation.UNKNOWN)));
        }
    }

    private Suite suiteOfNextKey(TestGateway gateway) {
        try (RawLink link = new RawLink(gateway.coapUrl(), writer)) {
            return ((LinkReply.Grant) link.ask(new LinkRequest.Write("home/writer", 0, 255, Abilities.TAGS))).suite();
        }
    }
}
