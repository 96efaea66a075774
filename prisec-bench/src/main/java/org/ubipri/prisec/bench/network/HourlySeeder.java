package org.ubipri.prisec.bench.network;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.storage.masterkey.WrappedColumn;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.link.Passwords;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.KeySecrets;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;

/**
 * Writes an {@link HourlySite}, whose active keys were made evenly over the last day. Devices and keys go in by batches of
 * SQL, since the store makes a trip to the database for each row.
 */
final class HourlySeeder {
    private static final long DAY = Duration.ofDays(1).toMillis();
    private static final int ROWS_AT_A_TIME = 10_000;

    private final HourlySite site;
    private final MasterKey masterKey;
    private final Store store;
    private final List<Channel> channels = new ArrayList<>();
    private final long now = System.currentTimeMillis();

    private HourlySeeder(HourlySite site, Store store, MasterKey masterKey) {
        this.masterKey = masterKey;
        this.site = site;
        this.store = store;
    }

    /** Takes what {@link Seeder#main} does. */
    public static void main(String[] arguments) {
        Seeder.withStore(arguments, (seeded, store) -> {
            MasterKey masterKey = MasterKeyFile.read(Path.of(arguments[0], "master-key"), Optional.empty());
            new HourlySeeder(new HourlySite(seeded), store, masterKey).seed();
        });
    }

    private void seed() {
        int devices = site.devices() + site.environments();
        store.transact(records -> records.takeDeviceNumbers(devices));
        Seeder.repeat(store, site.environments(), this::addEnvironment);
        String profile = Json.write(SeededSite.PROFILE_ID);
        insert(devices, "devices (id, profile) VALUES (?, ?)", device ->
                new Object[] {SeededSite.nameOf(device), profile});
        insert(
                devices,
                "presences (environment, kind, subject, level, reviewed_level, ends_at) VALUES (?, 'DEVICE', ?, ?, ?, ?)",
                this::levelOf);
        insert(
                devices,
                "links (number, device, suite, low_battery, abilities, up_key, down_key, password_hash)"
                        + " VALUES (?, ?, ?, FALSE, ?, ?, ?, ?)",
                this::linkOf);

        int keys = site.devices() * site.seeded().keysEach();
        insert(keys, """
                message_keys (id, channel, channel_version, writer, scope, suite, usual_bytes, minted_at, state, retires_at,
                    cause, due_at, request_link, request_run, request_sequence, material, form, slots, sealed_by)
                VALUES (?, ?, (SELECT version FROM channels WHERE id = ?), ?, ?, ?, ?, ?, ?, ?, 'AGE', ?, ?, 0, ?, ?, ?, ?,
                    'SIGNING_DEVICE')""", this::keyOf);
        insert(keys, "holders (key_id, reader, run) VALUES (?, ?, 0)", key ->
                new Object[] {key + 1L, SeededSite.nameOf(readerOf(key))});
        insert(keys, "slot_owners (key_id, slot, link) VALUES (?, 1, ?)", key ->
                new Object[] {key + 1L, readerOf(key) + 1L});
    }

    private void insert(int rows, String into, IntFunction<Object[]> row) {
        for (int from = 0; from < rows; from += ROWS_AT_A_TIME) {
            List<Object[]> batch = IntStream.range(from, Math.min(from + ROWS_AT_A_TIME, rows))
                    .mapToObj(row)
                    .toList();
            store.transact(records -> {
                Sql.of(records).updateEach("INSERT INTO " + into, batch);
                return true;
            });
        }
    }

    private void addEnvironment(Store.Transaction records, int environment) {
        records.putEnvironment(new Environment("e" + environment, EnvironmentType.PRIVATE));
        for (int i = 0; i < HourlySite.CHANNELS_PER_ENVIRONMENT; i++) {
            Channel channel = Channel.read(
                            "c" + channels.size(),
                            Fields.of(Map.of(
                                    "environment", "e" + environment,
                                    "topic", HourlySite.prefixOf(channels.size()) + "{writer}",
                                    "kind", "events",
                                    "write", "BASIC",
                                    "read", "ADMIN",
                                    "protectAs", "BASIC")))
                    .orProveWriter(true);
            records.putChannel(channel);
            channels.add(channel);
            Seeder.addListener(records, channel, site.readerIn(environment), true);
        }
    }

    private Object[] levelOf(int device) {
        boolean writes = device < site.devices();
        int environment = writes ? HourlySite.environmentOf(device) : device - site.devices();
        AccessLevel level = writes ? AccessLevel.BASIC : AccessLevel.ADMIN;
        return new Object[] {"e" + environment, SeededSite.nameOf(device), level, level, Presence.OPEN_ENDED};
    }

    private Object[] linkOf(int device) {
        DeviceSecrets link = SeededSite.secretsOf(device);
        return new Object[] {
            link.number(),
            link.device(),
            link.suite(),
            Abilities.TAGS_AND_SIGNATURES.bits(),
            masterKey.wrap(link.upKey(), WrappedColumn.UP_KEY.placeOf(link.number(), link.device(), link.suite())),
            masterKey.wrap(link.downKey(), WrappedColumn.DOWN_KEY.placeOf(link.number(), link.device(), link.suite())),
            Passwords.hash(link.mqttPassword())
        };
    }

    private Object[] keyOf(int index) {
        long id = index + 1L;
        int device = index % site.devices();
        int days = site.seeded().keysEach() - 1 - index / site.devices();
        long retiresAt = now - days * DAY + DAY * (device + 1) / site.devices();
        Channel channel = channels.get(HourlySite.channelOf(device));
        String writer = SeededSite.nameOf(device);
        List<KeyMaterial> secrets = HourlySite.secretsOf(id);
        return new Object[] {
            id,
            channel.id(),
            channel.id(),
            writer,
            HourlySite.topicOf(device),
            HourlySite.SUITE,
            LinkRequester.PAYLOAD_BYTES,
            retiresAt - DAY,
            days == 0 ? Key.State.ACTIVE : Key.State.RETIRED,
            retiresAt,
            retiresAt + (days == 0 ? 0 : channel.retentionSeconds() * 1000L),
            device + 1L,
            id,
            masterKey.wrap(
                    new KeySecrets(secrets.get(0), secrets.get(1)).joined(),
                    WrappedColumn.placeOfMessageKey(id, writer, channel.id(), HourlySite.SUITE)),
            HourlySite.PROOF.form().ordinal(),
            HourlySite.PROOF.slots()
        };
    }

    private int readerOf(int keyIndex) {
        return site.readerIn(HourlySite.environmentOf(keyIndex % site.devices()));
    }
}
