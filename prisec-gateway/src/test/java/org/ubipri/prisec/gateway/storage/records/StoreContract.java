package org.ubipri.prisec.gateway.storage.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.LocalDate;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeclaredSuites;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Hours;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.HoursRecords;
import org.ubipri.prisec.keys.spi.store.HoursRecords.Review;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.KeyRecords;
import org.ubipri.prisec.keys.spi.store.KeySecrets;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.keys.spi.store.ReplayRecords.Requester;
import org.ubipri.prisec.keys.spi.store.ReplayRecords.Run;
import org.ubipri.prisec.keys.spi.store.SealedBy;
import org.ubipri.prisec.keys.spi.store.SeenNumbers;
import org.ubipri.prisec.keys.spi.store.SiteRecords.Calibrated;
import org.ubipri.prisec.keys.spi.store.SiteRecords.LinkSecrets;
import org.ubipri.prisec.keys.spi.store.SiteRecords.VersionedPolicy;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.keys.spi.store.Store.Transaction;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.protocol.LinkReply.UnusedIds;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/** What the key service relies on, asked of every store. */
abstract class StoreContract {
    static final Channel NEWS = channel("news", "GUEST");
    private static final KeyMaterial MATERIAL = KeyMaterial.random(128);
    private static final Proof PROOF = new Proof(Proof.Form.SIGNED, 3);
    private static final KeySecrets SECRETS = KeySecrets.random(Suite.AES_128_GCM, PROOF);
    private static final Set<Suite> AES = EnumSet.of(Suite.AES_128_GCM);

    Store store;

    void reopen() {}

    @Test
    void keepsGroupsHoursAndTheirReviews() {
        Environment office = new Environment(
                "office", EnvironmentType.PRIVATE, ZoneId.of("Asia/Tokyo"), Set.of(LocalDate.of(2027, 1, 1)));
        Subject staff = Subject.group("staff");
        Presence standing = Presence.standing("office", staff, AccessLevel.GUEST, Hours.parse("mon 08:00-18:00"));
        Presence timed = Presence.standing("office", staff, AccessLevel.ADMIN, Hours.parse("22:00-06:00"))
                .until(50, standing);
        write(records -> {
            records.putEnvironment(office);
            records.groups().add("staff");
            Stream.of("b", "a", "Z").forEach(user -> records.groups().addMember("staff", user));
            records.groups().removeMember("staff", "a");
            records.putPresence(timed);
            records.hours().put(new Review(timed, null, 600));
            records.hours().saveTime(500);
        });

        check(records -> {
            assertThat(records.environment("office")).contains(office);
            assertThat(records.groups().membersOf("staff")).containsExactly("Z", "b");
            assertThat(records.groups().groupsOf("b"))
                    .isEqualTo(records.groups().all());
            assertThat(records.hours().time()).isEqualTo(500);
            assertThat(records.hours().dueBy(599, 9)).isEmpty();
            assertThat(records.hours().dueBy(600, 9)).containsExactly(new Review(timed, null, 600));
        });
        write(records -> records.hours().makeAllDue());
        check(records -> assertThat(records.hours().firstDueAt()).isZero());
        write(records -> records.deletePresence("office", staff));
        check(records -> assertThat(records.hours().firstDueAt()).isEqualTo(HoursRecords.NEVER));
    }

    @Test
    void givesTheSiteBackInTheOrderOfItsIds() {
        Policy policy = Policy.preset("standards");
        Calibration measured = Calibration.parse("suite,bytes,sealNanos,openNanos\nACORN-128,64,1,2\n");
        Presence brief = new Presence("home", Subject.user("ana"), AccessLevel.GUEST, 50);
        Presence open = new Presence("home", Subject.device("ana"), AccessLevel.ADMIN, Presence.OPEN_ENDED);
        write(records -> {
            records.savePolicy(policy, "test");
            records.putCalibration(new Calibrated(true, "esp32"), measured);
            records.putEnvironment(new Environment("home", EnvironmentType.PUBLIC));
            records.putEnvironment(new Environment("home", EnvironmentType.PRIVATE));
            Stream.of("b", "a", "Z").forEach(id -> records.putDevice(device(id)));
            records.putPresence(brief);
            records.putPresence(open);
            records.saveTime(77);
        });

        check(records -> {
            assertThat(records.policy()).isEqualTo(new VersionedPolicy(1, policy));
            assertThat(records.calibration(new Calibrated(true, "esp32"))).contains(measured);
            assertThat(records.calibration(new Calibrated(false, "esp32"))).isEmpty();
            assertThat(records.environments()).containsExactly(new Environment("home", EnvironmentType.PRIVATE));
            assertThat(records.devices("", 2)).containsExactly(device("Z"), device("a"));
            assertThat(records.devices("a", 2)).containsExactly(device("b"));
            assertThat(records.device("A")).isEmpty();
            assertThat(records.devicesOwnedBy("ana")).containsExactly("Z", "a", "b");
            assertThat(records.presencesIn("home")).containsExactly(open, brief);
            assertThat(records.presencesOf(Subject.user("ana"))).containsExactly(brief);
            assertThat(records.presencesEndedBy(49)).isEmpty();
            assertThat(records.presencesEndedBy(50)).containsExactly(brief);
            assertThat(records.savedTime()).isEqualTo(77);
        });
    }

    @Test
    void keepsNothingOfWorkThatThrows() {
        RuntimeException failure = new IllegalStateException();
        write(records -> records.putChannel(NEWS));

        assertThatThrownBy(() -> write(records -> {
                    records.savePolicy(Policy.preset("standards"), "test");
                    records.putChannel(channel("news", "ADMIN"));
                    records.putDevice(device("a"));
                    records.putPresence(new Presence("home", Subject.device("a"), AccessLevel.GUEST, 50));
                    records.putReadership(new Readership("news", "a", 1, 5, AES, null));
                    records.listenerSuites("news");
                    createKey(records, "a");
                    throw failure;
                }))
                .isSameAs(failure);

        check(records -> {
            assertThat(records.policy().version()).isZero();
            assertThat(records.channels()).containsExactly(NEWS);
            assertThat(records.channelIndex().in(NEWS.environment())).containsExactly(NEWS);
            assertThat(records.device("a")).isEmpty();
            assertThat(records.presencesEndedBy(50)).isEmpty();
            assertThat(records.listenerSuites("news")).isEmpty();
            assertThat(records.key(1)).isEmpty();
        });
    }

    @Test
    void neverGivesAKeyIdOrDeviceNumberTwice() {
        write(records -> {
            records.deleteKey(createKey(records, "a").id());
            assertThat(records.lastDeviceNumber()).isZero();
            assertThat(records.takeDeviceNumber()).isEqualTo(1);
        });
        reopen();

        write(records -> {
            assertThat(records.nextKeyId()).isEqualTo(2);
            assertThat(records.lastDeviceNumber()).isEqualTo(1);
            assertThat(records.takeDeviceNumber()).isEqualTo(2);
            assertThat(records.takeDeviceNumbers(5)).isEqualTo(3);
            assertThat(records.takeDeviceNumber()).isEqualTo(8);
        });
    }

    @Test
    void findsKeysByStateWriterHolderAndTime() {
        write(records -> {
            records.putChannel(NEWS);
            Stream.of("a", "a", "a", "a", "b").forEach(writer -> createKey(records, writer));
            records.updateKey(key(1, "a", Key.State.RETIRED, 10), 20);
            records.updateKey(key(2, "a", Key.State.REVOKED, 10), 21);
            assertThat(records.keysChangedUnderLease(20)).extracting(Key::id).containsExactly(2L);
            LongStream.of(1, 3).forEach(id -> records.addHolder(id, "r", -1));
            records.addHolder(3, "q", 2);
            records.putChannel(channel("news", "ADMIN"));
        });

        check(records -> {
            assertThat(records.key(3)).as("with its channel as it was").contains(key(3, "a", Key.State.ACTIVE, 1000));
            assertThat(records.secretsOf(records.key(1).orElseThrow())).isEqualTo(SECRETS);
            assertThatThrownBy(() -> records.secretsOf(records.key(2).orElseThrow()))
                    .isInstanceOf(NoSuchElementException.class);
            assertThat(ids(records.unrevokedKeysOn("news"))).containsExactly(1L, 3L, 4L, 5L);
            assertThat(ids(records.unrevokedKeysOf("a", "news"))).containsExactly(1L, 3L, 4L);
            assertThat(ids(records.unrevokedKeysOf("a"))).containsExactly(1L, 3L, 4L);
            assertThat(records.lastUsualBytes("a", "news")).isEqualTo(16);
            assertThat(records.lastUsualBytes("r", "news")).isZero();
            assertThat(ids(records.activeKeysHeldBy("r"))).containsExactly(3L);
            assertThat(ids(records.activeKeysOn("news"))).containsExactly(3L, 4L, 5L);
            assertThat(ids(records.activeKeysOf("a"))).containsExactly(3L, 4L);
            assertThat(ids(records.excessKeysOf("a", 1))).containsExactly(3L);
            assertThat(ids(records.activeKeysHeldBy("r", "news"))).containsExactly(3L);
            assertThat(records.keysDue(999, 9)).isEmpty();
            assertThat(ids(records.keysDue(1000, 9))).containsExactlyInAnyOrder(3L, 4L, 5L);
            assertThat(records.keysDue(1000, 2)).hasSize(2);
            assertThat(records.holdersOf(3)).containsExactly("q", "r");
            assertThat(records.holdingRun(3, "r")).contains(-1L);
            assertThat(records.hasKeyCreatedFor(new RequestHeader(1, -1, 3))).isTrue();
        });
        write(records -> records.deleteKey(3));
        check(records -> {
            assertThat(records.holdersOf(3)).isEmpty();
            assertThat(records.hasKeyCreatedFor(new RequestHeader(1, -1, 3))).isFalse();
        });
    }

    @Test
    void deletesALinkWithItsRunsAndAChannelWithItsReaders() {
        LinkState link = new LinkState("a", 1, Suite.AES_128_GCM, true, null)
                .declaring(new DeclaredSuites(Set.of(), -1, true))
                .running(Implementation.PYTHON);
        Run run = new Run(SeenNumbers.NONE.adding(1L << 31).orElseThrow(), 15);
        Set<Suite> all = EnumSet.allOf(Suite.class);
        write(records -> {
            records.addLink(
                    new LinkState("a", 1, Suite.AES_128_GCM, false, null),
                    new LinkSecrets(MATERIAL, KeyMaterial.random(128), new byte[] {7}));
            records.updateLink(link);
            records.replays().putRun(1, -1, run);
            records.putChannel(NEWS);
            records.putReadership(new Readership("news", "a", 1, 30, AES, null));
            records.putReadership(new Readership("news", "b", 1, 20, all, null));
            records.putReadership(new Readership("news", "c", 1, 40, all, null));
            records.putReadership(new Readership("news", "d", 1, Readership.NOT_LISTENING, Set.of(), null));
        });
        check(records -> {
            assertThat(records.linkOf("a")).contains(link).isEqualTo(records.linkNumbered(1));
            assertThat(records.secretsOf(link).upKey()).isEqualTo(MATERIAL);
            assertThat(records.replays().run(1, -1)).contains(run);
            assertThat(records.listenerSuites("news")).containsExactly(all, AES);
            assertThat(records.firstListenerWith("news", all)).contains("b");
            assertThat(records.firstListenerWith("news", Set.of())).isEmpty();
            assertThat(records.readerSuites("news")).containsExactlyInAnyOrder(all, AES, Set.of());
        });

        write(records -> {
            records.deleteLink(link);
            records.deleteChannel("news");
        });

        check(records -> {
            assertThat(records.linkOf("a")).isEmpty();
            assertThat(records.linkNumbered(1)).isEmpty();
            assertThat(records.replays().run(1, -1)).isEmpty();
            assertThat(records.readership("news", "a")).isEmpty();
            assertThat(records.listenerSuites("news")).isEmpty();
        });
    }

    @Test
    void keepsWhatTellsReplaysAsLongAsItsKey() {
        SeenNumbers opened = SeenNumbers.NONE.adding(70).orElseThrow();
        write(records -> {
            records.putChannel(NEWS);
            for (long id : new long[] {3, 7, 9}) {
                Key key = key(id, "a", Key.State.ACTIVE, 9);
                records.addKey(key, SECRETS, new RequestHeader(id == 9 ? KeyRecords.GATEWAY_NUMBER : 1, 1, id));
            }
            records.replays().noteAskedOverMqtt(7);
            records.replays().putOpened(7, "b", opened);
            records.replays().putRetainedCounter(7, "küche", 4);
        });
        check(records -> {
            assertThat(Stream.of(3L, 7L, 9L).map(records.replays()::requesterOf))
                    .containsExactly(Requester.LINK, Requester.MQTT, Requester.GATEWAY);
            assertThat(records.replays().opened(7, "b")).isEqualTo(opened);
            assertThat(records.replays().retainedCounter(7, "küche")).contains(4L);
            assertThat(Stream.of(1L, 5L, 12L).map(records::unusedIdsAround))
                    .containsExactly(new UnusedIds(0, 2), new UnusedIds(4, 6), new UnusedIds(10, Long.MAX_VALUE));
        });

        write(records -> records.deleteKey(7));

        check(records -> {
            assertThat(records.replays().opened(7, "b")).isEqualTo(SeenNumbers.NONE);
            assertThat(records.replays().retainedCounter(7, "küche")).isEmpty();
        });
    }

    @Test
    void runsCallersOneAtATimeAndAFailureSpoilsNoOther() throws Exception {
        ExecutorService callers = Executors.newFixedThreadPool(16);
        for (int n = 0; n < 400; n++) {
            boolean fails = n % 4 == 0;
            callers.submit(() -> write(records -> {
                records.putDevice(device("d" + records.devicesOwnedBy("ana").size()));
                if (fails) {
                    throw new IllegalStateException();
                }
            }));
        }
        callers.shutdown();
        assertThat(callers.awaitTermination(1, TimeUnit.MINUTES)).isTrue();

        check(records -> assertThat(records.devicesOwnedBy("ana")).hasSize(300));
    }

    void write(Consumer<Transaction> work) {
        store.transact(records -> {
            work.accept(records);
            return true;
        });
    }

    void check(Consumer<Transaction> assertions) {
        write(assertions);
        reopen();
        write(assertions);
    }

    private static Channel channel(String id, String read) {
        return channel(id, "home", read);
    }

    static Channel channel(String id, String environment, String read) {
        return Channel.read(
                        id,
                        Fields.of(Map.of(
                                "environment",
                                environment,
                                "topic",
                                id + "/#",
                                "kind",
                                "events",
                                "write",
                                "GUEST",
                                "read",
                                read)))
                .orProveWriter(true);
    }

    private static Device device(String id) {
        return new Device(id, DeviceProfile.builtIn("esp32"), "ana", AES, null);
    }

    private static Key key(long id, String writer, Key.State state, long retiresAt) {
        return new Key(
                id,
                NEWS,
                writer,
                TopicFilter.parse("news/#"),
                Suite.AES_128_GCM,
                16,
                PROOF,
                SealedBy.GATEWAY,
                5,
                3,
                state,
                retiresAt,
                Key.Cause.AGE);
    }

    private static Key createKey(Transaction records, String writer) {
        Key key = key(records.nextKeyId(), writer, Key.State.ACTIVE, 1000);
        records.addKey(key, SECRETS, new RequestHeader(1, -1, key.id()));
        return key;
    }

    private static List<Long> ids(List<Key> keys) {
        return keys.stream().map(Key::id).toList();
    }
}
