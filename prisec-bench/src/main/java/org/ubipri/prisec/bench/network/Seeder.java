package org.ubipri.prisec.bench.network;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.ObjIntConsumer;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.keys.spi.link.Passwords;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.KeySecrets;
import org.ubipri.prisec.keys.spi.store.ListenerType;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.keys.spi.store.SealedBy;
import org.ubipri.prisec.keys.spi.store.SiteRecords.LinkSecrets;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.selection.spi.ProofBudget;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/** Writes a {@link SeededSite} through the gateway's own store, in transactions far larger than requests could make. */
final class Seeder {
    private static final int ROWS_AT_A_TIME = 10_000;
    private static final Environment SITE = new Environment("site", EnvironmentType.PRIVATE);
    private static final Channel READINGS = Channel.read("readings", Fields.parse("""
            {"environment": "site", "topic": "site/{writer}/reading", "kind": "events", "write": "BASIC", "read": "BASIC"}
            """));

    private final SeededSite site;
    private final Store store;
    private final long now = System.currentTimeMillis();
    private final Suite suite = Selector.standard()
            .select(SeededSite.PROFILE, AccessLevel.BASIC, SITE.type())
            .suite();

    private Seeder(SeededSite site, Store store) {
        this.site = site;
        this.store = store;
    }

    /** Takes the data directory, the number of devices and the number of keys for each. */
    public static void main(String[] arguments) {
        withStore(arguments, (site, store) -> new Seeder(site, store).seed());
    }

    static void withStore(String[] arguments, BiConsumer<SeededSite, Store> seed) {
        SeededSite site = new SeededSite(Integer.parseInt(arguments[1]), Integer.parseInt(arguments[2]));
        // As the gateway will, it takes a PostgreSQL from the environment.
        String url = System.getenv("PRISEC_DATABASE");
        try (DataDirectory data = DataDirectory.claim(Path.of(arguments[0]));
                Database database = Database.open(data, url, null, new SimpleMeterRegistry())) {
            seed.accept(site, database);
        }
    }

    private void seed() {
        store.transact(records -> {
            records.putEnvironment(SITE);
            records.putChannel(READINGS);
            return records.takeDeviceNumbers(site.devices());
        });
        repeat(store, site.devices(), (records, device) -> {
            addDevice(records, device);
            addListener(records, READINGS, device, site.isCrowd());
        });
        repeat(store, site.devices() * site.keysEach(), this::addKey);
    }

    static void repeat(Store store, int times, ObjIntConsumer<Store.Transaction> add) {
        for (int start = 0; start < times; start += ROWS_AT_A_TIME) {
            int from = start;
            store.transact(records -> {
                for (int i = from; i < Math.min(from + ROWS_AT_A_TIME, times); i++) {
                    add.accept(records, i);
                }
                return true;
            });
        }
    }

    private static void addDevice(Store.Transaction records, int device) {
        DeviceSecrets secrets = SeededSite.secretsOf(device);
        String id = secrets.device();
        records.putDevice(Device.read(id, Fields.of(Map.of("profile", SeededSite.PROFILE_ID))));
        records.addLink(
                new LinkState(id, secrets.number(), secrets.suite(), false, Abilities.TAGS_AND_SIGNATURES),
                new LinkSecrets(secrets.upKey(), secrets.downKey(), Passwords.hash(secrets.mqttPassword())));
        records.putPresence(
                new Presence(SITE.id(), Presence.Subject.device(id), AccessLevel.BASIC, Presence.OPEN_ENDED));
    }

    static void addListener(Store.Transaction records, Channel channel, int device, boolean countsForProofs) {
        records.putReadership(new Readership(
                channel.id(),
                SeededSite.nameOf(device),
                1,
                device,
                SeededSite.PROFILE.suites(),
                countsForProofs ? new ListenerType(true, ProofBudget.UNLIMITED) : null));
    }

    private void addKey(Store.Transaction records, int index) {
        int device = index % site.devices();
        int age = site.keysEach() - 1 - index / site.devices();
        String writer = SeededSite.nameOf(device);
        String topic = SeededSite.topicOf(device);
        long day = Duration.ofDays(1).toMillis();
        long createdAt = now - age * day - site.devices() + device;
        Key.State state = age == 0 ? Key.State.ACTIVE : Key.State.RETIRED;
        Proof proof = site.isCrowd() ? new Proof(Proof.Form.SIGNED, 0) : new Proof(Proof.Form.PROVEN, 2);
        Key key = new Key(
                records.nextKeyId(),
                READINGS,
                writer,
                TopicFilter.parse(topic),
                suite,
                0,
                proof,
                SealedBy.SIGNING_DEVICE,
                createdAt,
                createdAt,
                state,
                createdAt + day,
                Key.Cause.AGE);
        records.addKey(key, KeySecrets.random(suite, proof), new RequestHeader(device + 1L, 0, index));
        records.addHolder(key.id(), SeededSite.nameOf((device + 1) % site.devices()), 0);
        records.record(new Event(
                Event.Type.GRANT, "WRITE", "device " + writer, writer, READINGS.id(), key.id(), suite, topic));
    }
}
