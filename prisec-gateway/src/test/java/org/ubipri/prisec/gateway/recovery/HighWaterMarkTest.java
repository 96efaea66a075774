package org.ubipri.prisec.gateway.recovery;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.access.AccessLevel.ADMIN;
import static org.ubipri.prisec.access.AccessLevel.ADVANCED;
import static org.ubipri.prisec.access.AccessLevel.BLOCKED;
import static org.ubipri.prisec.access.AccessLevel.GUEST;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.backup.BackupFile;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.engine.Engines;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.storage.rollback.OlderDatabaseException;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.spi.text.Fields;

/** The ways in which an H2 file and its mark can part. */
class HighWaterMarkTest {
    @TempDir
    Path shelf;

    private Path data;
    private Path database;
    private Path mark;

    @BeforeEach
    void beginASite() {
        data = shelf.resolve("data");
        database = data.resolve(DataDirectory.DATABASE);
        mark = data.resolve(DataDirectory.HIGH_WATER_MARK);
        administer(data, site -> {
            site.putDevice(new Device("lamp", DeviceProfile.builtIn("esp32"), null, null, null));
            return site.credentials().issue("lamp");
        });
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "a locked file cannot be read")
    void aFileCutAtAnyBlockEitherHasEveryCommitOrIsRefused() throws IOException {
        List<String> refusals = new ArrayList<>();
        Predicate<String> isOlder = message -> message.startsWith("the database is older");
        // Where H2 puts its chunks depends on timing, and in some layouts every cut leaves a file that it cannot open.
        for (int rooms = 4; rooms <= 40 && refusals.stream().noneMatch(isOlder); rooms += 4) {
            refusals.addAll(refusalsOfCutsWith(rooms));
        }

        assertThat(refusals).anyMatch(isOlder);
    }

    private List<String> refusalsOfCutsWith(int rooms) throws IOException {
        byte[] whole;
        try (DataDirectory claimed = DataDirectory.claim(data);
                Database open = Database.open(claimed, null, null, new SimpleMeterRegistry())) {
            for (int n = rooms - 4; n < rooms; n++) {
                String id = "room-" + n;
                new KeyService(open).administer("test", site -> site.putEnvironment(room(id)));
            }
            whole = Files.readAllBytes(database);
        }
        byte[] marked = Files.readAllBytes(mark);
        List<String> refusals = new ArrayList<>();

        for (int length = whole.length; length > whole.length - 24 * 4096 && length >= 0; length -= 4096) {
            replaceDatabase(Arrays.copyOf(whole, length));
            Files.write(mark, marked);
            try {
                assertThat(environments()).hasSize(rooms);
            } catch (StoreException refused) {
                refusals.add(refused.getMessage());
            }
        }
        replaceDatabase(whole);
        Files.write(mark, marked);
        return refusals;
    }

    /** With a new file, since H2 keeps its lock on some damaged ones until the process ends. */
    private void replaceDatabase(byte[] content) throws IOException {
        Files.delete(database);
        Files.write(database, content);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEmptyOrMissingFileIsRefusedUntilANewSiteIsAskedFor(boolean missing) throws IOException {
        administer(data, site -> {
            Counters.KEY_ID.set(Sql.of(site.records()), 1L << 40);
            return true;
        });
        assertThat(environments()).isEmpty();
        Files.write(database, new byte[0]);
        if (missing) {
            Files.delete(database);
        }

        assertThatThrownBy(this::environments).hasMessageContaining("older").hasMessageEndingWith(" --empty");
        assertThat(database.toFile().length()).isZero();
        assertThatThrownBy(this::accept).hasMessageContaining("--empty");

        new OlderDatabaseAcceptance(data, null, null, true, false).run();
        assertThat(this.<Long>administer(data, site -> site.records().nextKeyId()))
                .isGreaterThan(1L << 40);
    }

    @Test
    void anEmptyFileIsRefusedInADirectoryThatWasServedBeforeThereWereMarks() throws IOException {
        Files.delete(mark);
        Files.writeString(data.resolve("admin-token"), "a-token-of-the-first-release");
        Files.write(database, new byte[0]);

        assertThatThrownBy(this::environments).isInstanceOf(OlderDatabaseException.class);
    }

    @Test
    void aCopyThatHasBeenWrittenOnElsewhereAndAnotherSiteAreRefusedHoweverFarTheyHaveCome() throws IOException {
        Path copy = Files.createDirectory(shelf.resolve("copy"));
        Path stranger = Files.createDirectory(shelf.resolve("stranger"));
        for (String name : List.of(DataDirectory.DATABASE, DataDirectory.HIGH_WATER_MARK, DataDirectory.MASTER_KEY)) {
            Files.copy(data.resolve(name), copy.resolve(name));
        }
        Files.copy(data.resolve(DataDirectory.MASTER_KEY), stranger.resolve(DataDirectory.MASTER_KEY));
        administer(data, site -> site.credentials().revoke("lamp"));

        for (Path other : List.of(copy, stranger)) {
            for (String id : List.of("a", "b", "c", "d", "e")) {
                administer(other, site -> site.putEnvironment(room(id)));
            }
            Files.copy(other.resolve(DataDirectory.DATABASE), database, REPLACE_EXISTING);

            assertThatThrownBy(this::environments).isInstanceOf(OlderDatabaseException.class);
        }
    }

    @Test
    void aCrashBeforeOrWhileTheMarkIsWrittenLocksNothingOut() throws IOException {
        byte[] before = Files.readAllBytes(mark);
        administer(data, site -> site.putEnvironment(room("hall")));
        byte[] torn = Files.readAllBytes(mark);
        torn[Arrays.mismatch(before, torn) + 12] ^= 1;

        for (byte[] left : List.of(before, torn)) {
            Files.write(mark, left);

            assertThat(environments()).containsExactly("hall");
        }
    }

    @Test
    void aDamagedMarkIsNotTakenForNone() throws IOException {
        Files.write(mark, new byte[8192]);

        assertThatThrownBy(this::environments).hasMessageContainingAll("damaged", "accept-older-database");
        accept();
        assertThat(environments()).isEmpty();
    }

    @Test
    void theNewerFileIsServedAgainOnceItIsBackAndRotationHidesNothing() throws IOException {
        byte[] older = Files.readAllBytes(database);
        administer(data, site -> site.putEnvironment(room("hall")));
        byte[] newer = Files.readAllBytes(database);

        Files.write(database, older);
        assertThatThrownBy(() -> MasterKeyRotation.run(data, null, null, new MasterKeyFile(shelf.resolve("key"))))
                .isInstanceOf(OlderDatabaseException.class);

        Files.write(database, newer);
        assertThat(environments()).containsExactly("hall");
        assertThatThrownBy(this::accept).hasMessageContaining("--force");
        assertThat(new OlderDatabaseAcceptance(data, null, null, false, true)
                        .run()
                        .lostChanges())
                .isEmpty();
    }

    @Test
    void theSameCopyPutBackTwiceRevivesNothingAndRepeatsNoNumber() throws IOException {
        byte[] older = Files.readAllBytes(database);
        administer(data, site -> site.credentials().revoke("lamp"));
        // As a crash leaves it.
        Files.writeString(data.resolve("changes.log"), "\n{\"code\":\"LEV", StandardOpenOption.APPEND);
        assertThatThrownBy(() -> administer(data, site -> {
                    site.putEnvironment(room("undone"));
                    throw new IllegalStateException();
                }))
                .isInstanceOf(IllegalStateException.class);
        administer(data, site -> site.putEnvironment(room("hall")));

        Files.write(database, older);
        Recovery first = accept();
        long number = administer(data, site -> site.credentials().issue("lamp").number());
        Files.write(database, older);
        Recovery second = accept();

        assertThat(first.lostChanges()).singleElement().asString().endsWith("ENVIRONMENT_SAVED: hall is PUBLIC");
        assertThat(List.of(first, second))
                .allSatisfy(done -> assertThat(done.revokedAgain()).containsExactly("the credentials of lamp"));
        assertThat(this.<Long>administer(data, site -> site.records().takeDeviceNumber()))
                .isGreaterThan(number + (1 << 19));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRestoreRepeatsTheRevocationsThatTheOldDirectoryKnows(boolean keyElsewhere) throws IOException {
        Path backup = backUp();
        administer(data, site -> site.deleteDevice("lamp"));
        Files.delete(database);
        Path key = data.resolve(DataDirectory.MASTER_KEY);
        Path restored = shelf.resolve("restored");

        Restore done = keyElsewhere
                ? Restore.run(
                        backup, restored, new MasterKeyFile(Files.move(key, shelf.resolve("key"))), null, List.of(data))
                : Restore.run(backup, restored, new MasterKeyFile(key), null, List.of());

        assertThat(done.recovery().lostChanges()).singleElement().asString().contains("DEVICE_DELETED lamp");
        assertThat(done.knownChanges()).isEqualTo(Restore.KnownChanges.SINCE_BACKUP);
        assertThat(this.<Boolean>administer(
                        restored, site -> site.records().linkOf("lamp").isPresent()))
                .isFalse();
    }

    @Test
    void aRestoreThatWasCutOffIsNotServed() throws IOException {
        Path restored = shelf.resolve("restored");
        try (DataDirectory claimed = DataDirectory.claim(restored)) {
            Restore.load(BackupFile.open(backUp()), Engines.of(claimed, null), List.of());
        }
        Files.copy(data.resolve(DataDirectory.MASTER_KEY), restored.resolve(DataDirectory.MASTER_KEY));

        assertThatThrownBy(() -> administer(restored, Site::now)).hasMessageContaining("older");
    }

    private Path backUp() throws IOException {
        Path backup = shelf.resolve("backup");
        try (DataDirectory claimed = DataDirectory.claim(data);
                Database open = Database.open(claimed, null, null, new SimpleMeterRegistry());
                OutputStream out = Files.newOutputStream(backup)) {
            open.backUp(out);
        }
        return backup;
    }

    @Test
    void lostChangesOfLevelAreMadeAgainOnlyWhereTheyTookAccessAway() throws IOException {
        List<String> users = List.of("left", "demoted", "promoted", "forgiven", "leaving", "owner");
        administer(data, site -> {
            site.putEnvironment(room("hall"));
            users.forEach(user -> site.levels().put("hall", Subject.user(user), ADVANCED, null));
            return site.putDevice(new Device("lamp", DeviceProfile.builtIn("esp32"), "owner", null, null));
        });
        byte[] older = Files.readAllBytes(database);
        administer(data, site -> {
            site.levels().delete("hall", Subject.user("left"));
            site.levels().put("hall", Subject.user("demoted"), GUEST, 600L);
            site.levels().put("hall", Subject.user("promoted"), ADMIN, null);
            site.levels().put("hall", Subject.user("forgiven"), BLOCKED, null);
            site.levels().put("hall", Subject.user("forgiven"), ADVANCED, null);
            site.levels().put("hall", Subject.user("leaving"), ADVANCED, 600L);
            return site.levels().put("hall", Subject.device("lamp"), BLOCKED, null);
        });
        Files.write(database, older);

        assertThat(accept().revokedAgain()).hasSize(4).contains("the level of device lamp in hall, down to BLOCKED");
        assertThat(this.<List<Presence>>administer(data, site -> site.records().presencesIn("hall")))
                .map(presence -> presence.subject().id() + " " + presence.level())
                .containsExactlyInAnyOrder(
                        "demoted GUEST", "promoted ADVANCED", "forgiven ADVANCED", "owner ADVANCED", "lamp BLOCKED");
    }

    @Test
    void lostChangesOfDevicesAndChannelsTakeAccessAwayAgainAndGiveNone() throws IOException {
        DeviceProfile esp32 = DeviceProfile.builtIn("esp32");
        administer(data, site -> {
            site.putEnvironment(room("hall"));
            site.putChannel(channel("door", "read: GUEST, write: ADMIN, readers: [ann, bob]"));
            site.putChannel(channel("camera", "read: GUEST, write: GUEST"));
            site.putDevice(new Device("sold", esp32, null, null, null));
            return site.putDevice(new Device("lamp", esp32, "ann", null, null));
        });
        byte[] older = Files.readAllBytes(database);
        administer(data, site -> {
            site.putChannel(channel("door", "read: BASIC, write: GUEST, readers: [bob, eve], writers: [bob]"));
            site.deleteChannel("camera");
            site.deleteDevice("sold");
            return site.putDevice(new Device("lamp", esp32, "eve", null, null));
        });
        Files.write(database, older);

        assertThat(accept().revokedAgain()).hasSize(4).contains("the device sold", "the channel camera");
        administer(data, site -> {
            assertThat(site.records().device("sold")).isEmpty();
            assertThat(site.requireDevice("lamp").owner()).isNull();
            return assertThat(site.records().channels())
                    .containsExactly(channel("door", "read: BASIC, write: ADMIN, readers: [bob], writers: [bob]"));
        });
    }

    @Test
    void aMissingMarkBesideLoggedChangesIsRefused() throws IOException {
        administer(data, site -> site.putEnvironment(room("hall")));
        Files.delete(mark);

        assertThatThrownBy(this::environments).hasMessageContaining("missing");
        accept();
        assertThat(environments()).containsExactly("hall");
    }

    @Test
    @EnabledIfSystemProperty(named = "user.name", matches = "root")
    void whatRootMakesBelongsToTheGatewaysUser() throws IOException {
        Files.setAttribute(data.resolve(DataDirectory.LOCK), "unix:uid", 61_000);
        Files.write(mark, new byte[0]);
        Files.delete(database);

        new OlderDatabaseAcceptance(data, null, null, true, false).run();

        for (Path file : List.of(mark, database, data.resolve("changes.log"))) {
            assertThat(Files.getAttribute(file, "unix:uid")).as("%s", file).isEqualTo(61_000);
        }
    }

    private static Channel channel(String id, String rights) {
        String fields = "environment: hall, kind: events, topic: " + id + ", " + rights;
        return Channel.read(id, Fields.parse("{" + fields.replaceAll("\\w+", "\"$0\"") + "}"))
                .orProveWriter(true);
    }

    private Recovery accept() {
        return new OlderDatabaseAcceptance(data, null, null, false, false).run();
    }

    private List<String> environments() {
        return administer(
                data,
                site -> site.records().environments().stream()
                        .map(Environment::id)
                        .toList());
    }

    private static Environment room(String id) {
        return new Environment(id, EnvironmentType.PUBLIC);
    }

    private <T> T administer(Path directory, Function<Site, T> work) {
        try (DataDirectory claimed = DataDirectory.claim(directory);
                Database open = Database.open(claimed, null, null, new SimpleMeterRegistry())) {
            return new KeyService(open).administer("test", work);
        }
    }
}
