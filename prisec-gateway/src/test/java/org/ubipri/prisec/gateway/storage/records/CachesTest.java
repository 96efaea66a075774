package org.ubipri.prisec.gateway.storage.records;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.ClockRecords;
import org.ubipri.prisec.keys.spi.store.CostProfile;
import org.ubipri.prisec.keys.spi.store.CountedListenerRecords.CountedListener;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.KeySecrets;
import org.ubipri.prisec.keys.spi.store.ListenerType;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.keys.spi.store.SealedBy;
import org.ubipri.prisec.keys.spi.store.SiteRecords.Calibrated;
import org.ubipri.prisec.keys.spi.store.SiteRecords.LinkSecrets;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;
import org.ubipri.prisec.keys.spi.store.Store.Transaction;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.suite.Suite;

/** The store in memory caches nothing, so whatever the database remembers must agree with it after every change. */
class CachesTest {
    private static final List<String> IDS = List.of("a", "b", "c");
    private static final List<Suite> SUITES = List.of(Suite.AES_128_GCM, Suite.ACORN_128);
    private static final Channel NEWS = StoreContract.channel("news", "a", "GUEST");

    private DataDirectory data;
    private Database database;

    @BeforeEach
    void open(@TempDir Path directory) {
        data = DataDirectory.claim(directory);
        database = Database.open(data, null, null, new SimpleMeterRegistry());
    }

    @AfterEach
    void close() {
        database.close();
        data.close();
    }

    @Test
    void followEveryChangeAndEveryRollback() {
        Store memory = new MemoryStore();
        for (int round = 0; round < 20; round++) {
            Function<Transaction, List<Object>> changes = changesWithSeed(round);
            if (round % 4 == 3) {
                assertThat(catchThrowable(() -> database.transact(changes.andThen(seen -> seen.get(-1)))))
                        .isInstanceOf(IndexOutOfBoundsException.class);
            }
            assertThat(database.transact(changes)).as("round " + round).isEqualTo(memory.transact(changes));
        }
    }

    @Test
    void theReadersFollowEveryCommit() {
        followWhileOthersWrite(List.of(database));
    }

    @Test
    void everyConnectionFollowsEveryCommitOfEveryGateway(@TempDir Path directory) throws IOException {
        String url = PostgresServer.shared().newSite();
        MasterKeyFile key = new MasterKeyFile(Files.writeString(directory.resolve("key"), "5a".repeat(32)));
        try (DataDirectory first = DataDirectory.claim(directory.resolve("first"));
                DataDirectory second = DataDirectory.claim(directory.resolve("second"));
                Database one = Database.open(first, url, key, new SimpleMeterRegistry());
                Database other = Database.open(second, url, key, new SimpleMeterRegistry())) {
            followWhileOthersWrite(List.of(one, other));
        }
    }

    /** Each commit makes one change, so that no other hides an entry that it fails to evict. */
    private static void followWhileOthersWrite(List<Database> gateways) {
        Store memory = new MemoryStore();
        for (int round = 0; round < 300; round++) {
            int seed = round;
            Function<Transaction, Boolean> change = records -> {
                if (seed == 0) {
                    records.putChannel(NEWS);
                }
                change(records, new Random(new SplittableRandom(seed).nextLong()));
                return true;
            };
            memory.transact(change);
            gateways.get(round % gateways.size()).transact(change);
            List<Object> expected = memory.transact(CachesTest::cachedReads);
            for (Database gateway : gateways) {
                assertThat(gateway.transact(LockPlan.READ, CachesTest::cachedReads))
                        .as("reader " + round)
                        .isEqualTo(expected);
                assertThat(gateway.transact(LockPlan.POLL, CachesTest::cachedReads))
                        .as("writer " + round)
                        .isEqualTo(expected);
            }
        }
    }

    @Test
    void aCallbackHearsOnlyOfWhatIsCommitted() throws Exception {
        CompletableFuture<Long> seenElsewhere = new CompletableFuture<>();

        database.transact(
                Transaction::takeDeviceNumber,
                outcome -> seenElsewhere.complete(database.browse(Counters.DEVICE_NUMBER::get)));

        assertThat(seenElsewhere.get(1, MINUTES)).isEqualTo(1);
    }

    private static Function<Transaction, List<Object>> changesWithSeed(int seed) {
        return records -> {
            Random random = new Random(seed);
            records.putChannel(NEWS);
            List<Object> seen = new ArrayList<>();
            for (int step = 0; step < 40; step++) {
                seen.add(cachedReads(records));
                change(records, random);
            }
            return seen;
        };
    }

    private static void change(Transaction records, Random random) {
        String id = IDS.get(random.nextInt(IDS.size()));
        switch (random.nextInt(5)) {
            case 0 -> changeSite(records, id, random);
            case 1 -> changeLink(records, id, random);
            case 2 -> changeKey(records, id, random);
            case 3 -> changeSettings(records, id, random);
            default -> changeReadership(records, id, random);
        }
    }

    private static void changeSettings(Transaction records, String id, Random random) {
        switch (random.nextInt(7)) {
            case 0 -> records.savePolicy(Policy.defaults(), "test");
            case 1 -> records.hours().saveTime(random.nextInt(100));
            case 2 -> records.saveAgeClock(new ClockRecords.AgeClockState(random.nextInt(100), 0));
            case 3 -> {
                if (records.channel(id).isPresent()) {
                    records.deleteChannel(id);
                } else {
                    records.putChannel(StoreContract.channel(id, "a", "GUEST"));
                }
            }
            case 4 ->
                records.putCalibration(
                        new Calibrated(random.nextBoolean(), id),
                        Calibration.parse("suite,bytes,sealNanos,openNanos\nACORN-128,64,1," + random.nextInt(1, 100)));
            case 5 -> records.deleteCalibration(new Calibrated(random.nextBoolean(), id));
            default -> {
                if (!records.groups().exists("staff")) {
                    records.groups().add("staff");
                }
                if (records.groups().groupsOf(id).isEmpty()) {
                    records.groups().addMember("staff", id);
                } else {
                    records.groups().removeMember("staff", id);
                }
            }
        }
    }

    private static void changeSite(Transaction records, String id, Random random) {
        int value = random.nextInt(100);
        switch (random.nextInt(7)) {
            case 0 -> records.putDevice(Device.read(id, Fields.of(Map.of("profile", "esp32", "owner", "u" + value))));
            case 1 -> records.deleteDevice(id);
            case 2 -> records.putEnvironment(new Environment(id, EnvironmentType.values()[value % 3]));
            case 3 -> records.deleteEnvironment(id);
            case 4 -> records.putPresence(new Presence("a", Subject.device(id), AccessLevel.GUEST, value));
            case 5 -> records.deletePresence("a", Subject.device(id));
            default -> records.saveTime(value);
        }
    }

    private static void changeLink(Transaction records, String id, Random random) {
        LinkState link = records.linkOf(id).orElse(null);
        if (link == null) {
            records.addLink(
                    new LinkState(id, records.takeDeviceNumber(), Suite.AES_128_GCM, false, null),
                    new LinkSecrets(material(random), material(random), new byte[1]));
        } else if (random.nextBoolean()) {
            records.updateLink(link.afterReporting(link.lowBattery() ? 100 : 0));
        } else {
            records.deleteLink(link);
        }
    }

    private static void changeKey(Transaction records, String id, Random random) {
        long next = records.nextKeyId();
        Key old = records.key(next - 1 - random.nextInt(4)).orElse(null);
        if (old == null || random.nextBoolean()) {
            records.addKey(
                    key(next, id, Key.State.ACTIVE),
                    new KeySecrets(material(random), null),
                    new RequestHeader(1, 1, next));
            records.addHolder(next, IDS.get(random.nextInt(IDS.size())), 0);
        } else if (old.isActive()) {
            Key.State state = random.nextBoolean() ? Key.State.RETIRED : Key.State.REVOKED;
            records.updateKey(key(old.id(), old.writer(), state), 0);
        } else {
            records.deleteKey(old.id());
        }
    }

    /** No two devices begin to listen at the same moment, which would leave their order open. */
    private static void changeReadership(Transaction records, String id, Random random) {
        long since = random.nextInt(4) == 0 ? Readership.NOT_LISTENING : random.nextInt(9) * 3L + IDS.indexOf(id);
        CostProfile costs =
                new CostProfile(DeviceProfile.builtIn("esp32"), Set.copyOf(SUITES), random.nextBoolean(), null);
        records.countedListeners()
                .put(
                        "news",
                        id,
                        random.nextInt(4) == 0 ? List.of() : List.of(new CountedListener("news", id, costs, 9)));
        if (random.nextInt(4) == 0) {
            records.deleteReadership("news", id);
        } else {
            records.putReadership(new Readership(
                    "news",
                    id,
                    IDS.indexOf(id) + 1,
                    since,
                    Set.of(SUITES.get(random.nextInt(2))),
                    random.nextInt(3) == 0 ? null : new ListenerType(random.nextBoolean(), 100 + random.nextInt(2))));
        }
    }

    private static List<Object> cachedReads(Transaction records) {
        long next = records.nextKeyId();
        List<Object> seen = new ArrayList<>(List.of(
                next,
                records.savedTime(),
                records.policy().version(),
                records.hours().time(),
                records.ageClock(),
                records.presencesEndedBy(30),
                records.listenerSuites("news"),
                Map.copyOf(records.countedListeners().countsOn("news")),
                Map.copyOf(records.listenerTypes("news")),
                records.firstKeyForAllReaders("news")));
        for (String id : IDS) {
            Optional<LinkState> link = records.linkOf(id);
            seen.addAll(List.of(
                    records.device(id),
                    records.environment(id),
                    records.channel(id),
                    records.calibration(new Calibrated(true, id)),
                    records.calibration(new Calibrated(false, id)),
                    records.groups().groupsOf(id),
                    link));
            seen.add(link.map(records::secretsOf).map(LinkSecrets::upKey));
            seen.add(records.presencesOf(Subject.device(id)));
            seen.add(records.excessKeysOf(id, 8));
            seen.add(records.activeKeysHeldBy(id, "news").size());
        }
        for (long back = 0; back < 5; back++) {
            Optional<Key> key = records.key(next - back);
            seen.add(key);
            seen.add(key.filter(Key::isActive).map(records::secretsOf));
        }
        for (long number = 1; number < 12; number++) {
            seen.add(records.linkNumbered(number));
        }
        return seen;
    }

    private static Key key(long id, String writer, Key.State state) {
        return new Key(
                id,
                NEWS,
                writer,
                NEWS.topic().all().filter(),
                Suite.AES_128_GCM,
                16,
                Proof.PLAIN,
                SealedBy.DEVICE,
                5,
                5,
                state,
                9,
                Key.Cause.AGE);
    }

    private static KeyMaterial material(Random random) {
        byte[] bytes = new byte[16];
        random.nextBytes(bytes);
        return KeyMaterial.copyOf(bytes);
    }
}
