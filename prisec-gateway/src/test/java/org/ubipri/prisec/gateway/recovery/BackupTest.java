package org.ubipri.prisec.gateway.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.files.PrivateFiles;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.engine.Engine;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.gateway.testing.RawLink;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.gateway.testing.Warnings;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.spi.protocol.ProofKeys;

/** Backing up, restoring and changing the master key, from one small site. */
class BackupTest {
    private static final LinkRequest WRITE = new LinkRequest.Write("home/lamp", 0, 255, Abilities.TAGS);

    @TempDir
    static Path shelf;

    private static Path backup;
    private static Path masterKey;
    private static String lamp;
    private static String site;
    private static String token;
    private static LinkReply.Grant before;
    private static LinkReply.Grant afterTheBackup;

    @TempDir
    Path directory;

    @BeforeAll
    static void backUpAGatewayThatThenGoesOn() throws IOException {
        try (TestGateway gateway = TestGateway.start()) {
            gateway.put("environments/home", "{'type': 'PRIVATE'}");
            gateway.openChannel("states", "home", "home/{writer}", "state");
            lamp = gateway.enrol("lamp", "esp32", "home", "GUEST");
            gateway.put("devices/meter", "{'profile': 'esp32'}");
            gateway.post("devices/meter/oscore", null);
            token = gateway.token("read");
            site = gateway.get("site").body();
            try (RawLink link = new RawLink(gateway.coapUrl(), lamp)) {
                before = (LinkReply.Grant) link.ask(WRITE);
                backup = backUp(gateway, shelf);
                afterTheBackup = (LinkReply.Grant) link.ask(WRITE);
            }
            masterKey = Files.copy(gateway.directory().resolve("master-key"), shelf.resolve("key"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"H2", "PostgreSQL"})
    void aRestoredGatewayHasEverythingAndWritesUnderNoOldKey(String engine) throws Exception {
        String url = engine.equals("H2") ? null : PostgresServer.shared().newSite();
        Path data = directory.resolve("data");
        Restore done = restore(backup, data, url);
        assertThat(done.recovery().keysRetired()).isEqualTo(1);
        assertThat(done.recovery().oscoreDevices()).containsExactly("meter");

        Path next = directory.resolve("next-key");
        assertThat(MasterKeyRotation.run(data, url, null, new MasterKeyFile(next)))
                .isEqualTo(3);
        assertThatThrownBy(() -> serve(data, url, masterKey)).hasMessageContaining("name the right one");

        try (TestGateway gateway = serve(data, url, next);
                RawLink link = new RawLink(gateway.coapUrl(), lamp)) {
            assertThat(gateway.call("GET", "site", null, token).body()).isEqualTo(site);
            LinkReply.Grant old = (LinkReply.Grant) link.ask(new LinkRequest.Read(before.keyId(), Abilities.TAGS));
            assertThat(old.key()).isEqualTo(before.key());
            assertThat(old.lease().retired()).isTrue();
            assertThat(old.proving().keys())
                    .as("a slot that may have been given out since the backup")
                    .isEqualTo(new ProofKeys(new Proof(Proof.Form.PROVEN, 2), null, 0, null, null));
            byte[] sealed = before.cipher().seal(MessageType.RETAINED, 0, 0, "home/lamp", new byte[0], new byte[4]);
            assertThat(link.ask(old.cipher().checkFor(Envelope.parse(sealed), "home/lamp", new byte[0])))
                    .as("the origin has come through the restore and the new master key")
                    .isEqualTo(new LinkReply.Ok());
            assertThat(((LinkReply.Grant) link.ask(WRITE)).keyId())
                    .isGreaterThan(afterTheBackup.keyId() + 1_000_000_000);
            gateway.put("devices/new", "{'profile': 'esp32'}");
            assertThat(Long.parseLong(
                            gateway.post("devices/new/credentials", null).text("number")))
                    .isGreaterThan(500_000);
            assertThat(gateway.get("events").each("code")).contains("BACKUP_TAKEN", "RESTORED", "CREDENTIALS_ISSUED");
            assertThatThrownBy(() -> MasterKeyRotation.run(
                            url == null ? data : directory,
                            url,
                            new MasterKeyFile(next),
                            new MasterKeyFile(directory.resolve("third"))))
                    .hasMessageMatching(".*(in use by another|is using this).*");
            assertThat(directory.resolve("third"))
                    .as("a key that opens nothing")
                    .doesNotExist();

            // A backup of either database loads into H2.
            assertThat(Restore.run(
                                    backUp(gateway, directory),
                                    directory.resolve("again"),
                                    new MasterKeyFile(next),
                                    null,
                                    List.of())
                            .masterKeyInData())
                    .isFalse();
        }
    }

    @Test
    void keyIdsMoveOnFromTheNewestKeyThoughTheStoredCounterIsFarBehind() throws IOException {
        long minted = 1L << 40;
        Path busy = directory.resolve("busy");
        Path again = directory.resolve("again");
        Path file = directory.resolve("backup");
        restore(backup, busy, null);
        try (DataDirectory data = DataDirectory.claim(busy);
                Database database = Database.open(data, null, null, new SimpleMeterRegistry());
                OutputStream out = Files.newOutputStream(file)) {
            database.transact(records -> Sql.of(records).update("UPDATE message_keys SET id = id + ?", minted));
            database.backUp(out);
        }

        restore(file, again, null);

        try (DataDirectory data = DataDirectory.claim(again);
                Database database = Database.open(data, null, null, new SimpleMeterRegistry())) {
            long next = database.transact(records -> records.nextKeyId());
            assertThat(next).isGreaterThan(minted + (1 << 30));
        }
    }

    @Test
    void aLaterRestoreOfTheSameBackupLandsPastAllThatAnEarlierOneCanHaveIssued() {
        for (int minutes = 0; minutes < 100; minutes++) {
            assertThat(Recovery.keyIdStep(Duration.ofMinutes(minutes + 1)))
                    .isGreaterThanOrEqualTo(Recovery.keyIdStep(Duration.ofMinutes(minutes)) + 60 * 50_000);
        }
        assertThat(Recovery.keyIdStep(Duration.ofDays(-365))).isGreaterThanOrEqualTo(1 << 30);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void aRotationLeavesTheFilesToTheGatewaysUserAloneAndKnowsWhenItIsRepeated(boolean elsewhere) throws IOException {
        Path data = directory.resolve("data");
        String url = elsewhere ? "jdbc:h2:file:" + directory.resolve("prisec") : null;
        Path database = (elsewhere ? directory : data).resolve("prisec.mv.db");
        Path next = directory.resolve("next-key");
        restore(backup, data, url);
        assertThat(Files.getPosixFilePermissions(database)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        if (System.getProperty("user.name").equals("root")) {
            Files.setAttribute(database, "unix:uid", 61_000);
            Files.setAttribute(data.resolve("master-key"), "unix:uid", 61_000);
        }
        UserPrincipal user = Files.getOwner(database);

        MasterKeyRotation.run(data, url, null, new MasterKeyFile(next));

        for (Path file : List.of(database, next)) {
            assertThat(Files.getOwner(file)).isEqualTo(user);
            assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        }
        assertThatThrownBy(() -> MasterKeyRotation.run(data, url, null, new MasterKeyFile(next)))
                .hasMessageContaining("keep it and serve with it");
    }

    @Test
    void aRotationThatCannotCompactSaysThatTheNewKeyIsInForce() throws Exception {
        String url = PostgresServer.shared().newSite();
        Path data = directory.resolve("data");
        Path next = directory.resolve("next-key");
        restore(backup, data, url);
        try (Connection reader = DriverManager.getConnection(url)) {
            // The server takes a moment to notice that the restore's connections have gone.
            Sql sql = new Sql(reader);
            await().until(() -> !sql.exists(
                    "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND classid = 'counters'::regclass::oid AND objid = 1"
                            + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"));
            reader.setAutoCommit(false);
            assertThat(sql.list("SELECT id FROM events", row -> true)).isNotEmpty();

            assertThatThrownBy(() -> MasterKeyRotation.run(
                            data, url + "&options=-c%20lock_timeout%3D500", null, new MasterKeyFile(next)))
                    .hasMessageContaining("now wrapped under " + next);
        }
        try (Connection connection = DriverManager.getConnection(url)) {
            assertThat(MasterKeyFile.read(next, Engine.checkValueIn(new Sql(connection))))
                    .isNotNull();
        }
    }

    @Test
    void aDatabaseThatIsLostOrNoLongerNamedIsNotBegunAgain() {
        Path restored = directory.resolve("restored");
        restore(backup, restored, "jdbc:h2:file:" + directory.resolve("elsewhere"));

        assertThatThrownBy(() -> openAndClose(restored)).hasMessageContainingAll("empty or missing", "--database");
    }

    @Test
    void aMasterKeyThatEveryoneCanReadGetsAWarning() throws IOException {
        Path copy = Files.copy(masterKey, directory.resolve("copy"));
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
        try (Warnings warnings = new Warnings(PrivateFiles.class)) {
            MasterKeyFile.read(copy, Optional.empty());
            Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-r--r--"));
            MasterKeyFile.read(copy, Optional.empty());

            assertThat(warnings.list).singleElement().asString().contains(copy.toString(), "chmod 600");
        }
    }

    @Test
    void whatCannotBeRestoredIsNamedAndLeavesNothingBehind() throws IOException {
        Path data = directory.resolve("data");
        byte[] whole = Files.readAllBytes(backup);
        String text = new String(new GZIPInputStream(Files.newInputStream(backup)).readAllBytes(), UTF_8);
        assertThat(text)
                .doesNotContain(
                        Files.readString(masterKey).strip(), before.key().exposeHex(), token);
        Path altered = directory.resolve("altered");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(altered))) {
            out.write(text.replace("\"GUEST\"", "\"ADMIN\"").getBytes(UTF_8));
        }

        Map.of(
                        altered,
                        "has been changed",
                        Files.write(directory.resolve("cut"), Arrays.copyOf(whole, whole.length - 40)),
                        "cut short",
                        Files.writeString(directory.resolve("unzipped"), text),
                        "not a PRISEC backup",
                        directory.resolve("missing"),
                        "no such file")
                .forEach((file, complaint) -> assertThatThrownBy(() -> restore(file, data, null))
                        .isInstanceOf(InvalidInputException.class)
                        .hasMessageContaining(complaint));
        Path otherKey = Files.writeString(directory.resolve("other"), "11".repeat(32));
        assertThatThrownBy(() -> Restore.run(backup, data, new MasterKeyFile(otherKey), null, List.of()))
                .hasMessageContaining("name the right one");
        assertThat(data).doesNotExist();
        assertThatThrownBy(() -> restore(backup, directory, null)).hasMessageContaining("is not empty");
    }

    private static void openAndClose(Path directory) {
        try (DataDirectory data = DataDirectory.claim(directory)) {
            Database.open(data, null, null, new SimpleMeterRegistry()).close();
        }
    }

    private static Path backUp(TestGateway gateway, Path into) {
        Path file = into.resolve("backup");
        PrivateFiles.replace(file, gateway::backUp);
        return file;
    }

    private static TestGateway serve(Path data, String url, Path key) {
        Map<String, String> settings =
                new HashMap<>(Map.of("prisec.data", data.toString(), "prisec.master-key", key.toString()));
        if (url != null) {
            settings.put("prisec.database", url);
        }
        return TestGateway.start(settings);
    }

    private static Restore restore(Path file, Path data, String url) {
        return Restore.run(file, data, new MasterKeyFile(masterKey), url, List.of());
    }
}
