package org.ubipri.prisec.gateway.storage.database;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.ubipri.prisec.gateway.storage.database.TwoWings.blocking;
import static org.ubipri.prisec.gateway.storage.database.TwoWings.enrol;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.gateway.audit.Trails;
import org.ubipri.prisec.gateway.storage.database.TwoWings.Node;
import org.ubipri.prisec.gateway.storage.database.TwoWings.Replica;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;
import org.ubipri.prisec.keys.spi.store.StoreLock;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** Two gateways' stores on one PostgreSQL. */
@Timeout(value = 3, unit = MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ReplicaLocksTest {
    private String url;
    private TwoWings site;
    private Replica one;
    private Replica other;
    private Node lamp;
    private Node door;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        url = PostgresServer.shared().newSite();
        site = new TwoWings(directory, url);
        one = site.start();
        other = site.start();
        lamp = enrol(one, "lamp", "north");
        door = enrol(other, "door", "south");
    }

    @AfterEach
    void close() throws Exception {
        site.close();
    }

    @Test
    void anOpenTransactionHoldsUpOnlyItsOwnEnvironment() {
        Node phone = enrol(one, "phone", "south");
        CompletableFuture<LinkReply> inNorth;
        CompletableFuture<Boolean> onWholeSite = new CompletableFuture<>();
        try (OpenTransaction north = OpenTransaction.in("north", one.service(), blocking("lamp", "north"))) {
            inNorth = lamp.send(other, lamp.writeIn("north"));
            other.database().transact(records -> true, outcome -> onWholeSite.complete(outcome.get()));

            long key = door.write(other, "south").keyId();
            assertThat(phone.ask(other, new LinkRequest.Read(key, Abilities.TAGS)))
                    .isInstanceOf(LinkReply.Grant.class);
            assertThat(phone.ask(other, new LinkRequest.Listen("south/door", Abilities.TAGS)))
                    .isInstanceOf(LinkReply.Ok.class);
            other.setLevel("south", "door", AccessLevel.BLOCKED);
            assertThat(door.renew(other, key)).isEqualTo(new LinkReply.Refused(Reason.REVOKED));

            assertThat(inNorth).isNotDone();
            assertThat(onWholeSite).isNotDone();
        }

        assertThat(inNorth.join()).isEqualTo(new LinkReply.Refused(Reason.DENIED));
        assertThat(onWholeSite.join()).isTrue();
    }

    @Test
    void aReadWaitsForTheBlockOfItsReader() {
        Node phone = enrol(one, "phone", "north");
        long key = lamp.write(one, "north").keyId();
        CompletableFuture<LinkReply> read;
        try (OpenTransaction north = OpenTransaction.in("north", one.service(), blocking("phone", "north"))) {
            read = phone.send(other, new LinkRequest.Read(key, Abilities.TAGS));
            door.write(other, "south");
        }

        assertThat(read.join()).isEqualTo(new LinkReply.Refused(Reason.DENIED));
    }

    @Test
    void aTransactionThatWritesBeyondItsLocksIsRepeatedWithTheWholeSiteAndCountsOnce() {
        List<Boolean> sawNorthsChange = new CopyOnWriteArrayList<>();
        CompletableFuture<Boolean> straying;
        try (OpenTransaction north = OpenTransaction.in("north", one.service(), blocking("lamp", "north"))) {
            straying = CompletableFuture.supplyAsync(
                    () -> other.service().administerIn("south", "test", stray -> {
                        sawNorthsChange.add(stray.presence("north", Subject.device("lamp"))
                                        .orElseThrow()
                                        .level()
                                == AccessLevel.BLOCKED);
                        stray.levels().put("south", Subject.device("door"), AccessLevel.ADMIN, null);
                        return stray.levels().delete("north", Subject.device("lamp"));
                    }),
                    task -> new Thread(task).start());
            await().atMost(1, MINUTES).until(() -> !sawNorthsChange.isEmpty());
            door.write(other, "south");
        }

        assertThat(straying.join()).isTrue();
        assertThat(sawNorthsChange).containsExactly(false, true);
        assertThat(count("SELECT COUNT(*) FROM events WHERE detail = 'device door is ADMIN in south'"))
                .isOne();
    }

    /** Its second key retires the first, in an environment that it has not locked. */
    @Test
    void aWriteThatIsRepeatedCountsOnceAgainstTheRateLimit() {
        Replica strict = site.start(new DeviceLimits(0, 2, 1));
        Node phone = enrol(strict, "phone", "north", "south");
        phone.write(strict, "north");

        assertThat(phone.ask(strict, phone.writeIn("south"))).isInstanceOf(LinkReply.Grant.class);
        assertThat(phone.ask(strict, phone.writeIn("south"))).isEqualTo(new LinkReply.Refused(Reason.BUSY));
    }

    /** The rows are changed behind the gateways' backs, so an old value can only have come from a cache. */
    @Test
    void aForeignWriteEvictsWhatItChangedAndNothingElse() {
        long lampsKey = lamp.write(other, "north").keyId();
        long doorsKey = door.write(other, "south").keyId();
        Function<Store.Transaction, List<Object>> cached = records -> List.of(
                records.key(lampsKey).orElseThrow().usualBytes(),
                records.presencesOf(Subject.device("lamp")).get(0).level(),
                records.key(doorsKey).orElseThrow().usualBytes(),
                records.presencesOf(Subject.device("door")).get(0).level());
        List<LockPlan> connections = List.of(LockPlan.READ, LockPlan.SITE);
        connections.forEach(plan -> other.database().transact(plan, cached));
        one.database()
                .browse(sql -> sql.update("UPDATE message_keys SET usual_bytes = 77")
                        + sql.update("UPDATE presences SET level = 'ADMIN'"));

        lamp.write(one, "north");
        one.setLevel("north", "lamp", AccessLevel.BLOCKED);
        enrol(one, "newcomer", "north");

        for (LockPlan plan : connections) {
            assertThat(other.database().transact(plan, cached))
                    .containsExactly(77, AccessLevel.BLOCKED, 0, AccessLevel.BASIC);
        }
    }

    @Test
    void aGatewayThatHasMissedCommitsBeginsItsCachesAnew() {
        long key = lamp.write(other, "north").keyId();
        assertThat(lamp.renew(other, key)).isInstanceOf(LinkReply.Renewal.class);

        one.setLevel("north", "lamp", AccessLevel.BLOCKED);
        one.database().browse(sql -> sql.update("DELETE FROM recent_commits"));

        assertThat(lamp.renew(other, key)).isEqualTo(new LinkReply.Refused(Reason.REVOKED));
        assertThat(lamp.ask(other, lamp.writeIn("north"))).isEqualTo(new LinkReply.Refused(Reason.DENIED));
    }

    @Test
    void aRequestSentToBothIsGrantedOnceAndTheTrailStaysOneChain() {
        List<Node> nodes = IntStream.range(0, 6)
                .mapToObj(n -> enrol(one, "node-" + n, "north", "south"))
                .toList();
        List<Long> keyIds = new ArrayList<>();
        for (int round = 0; round < 20; round++) {
            List<CompletableFuture<Optional<LinkReply>>> replies = new ArrayList<>();
            for (Node node : nodes) {
                RequestHeader twice = node.nextHeader();
                replies.add(node.send(one, twice, node.writeIn("north")));
                replies.add(node.send(other, twice, node.writeIn("north")));
                replies.add(node.send(round % 2 == 0 ? one : other, node.nextHeader(), node.writeIn("south")));
            }
            long earlier = keyIds.stream().max(Long::compare).orElse(0L);
            List<Long> granted = replies.stream()
                    .flatMap(reply -> reply.join().stream())
                    .map(reply -> ((LinkReply.Grant) reply).keyId())
                    .toList();
            assertThat(granted).hasSize(2 * nodes.size()).allMatch(id -> id > earlier);
            keyIds.addAll(granted);
        }

        assertThat(keyIds).doesNotHaveDuplicates();
        assertThat(count("SELECT COUNT(*) FROM events WHERE code = 'WRITE'")).isEqualTo(keyIds.size());
        assertThat(count("SELECT COUNT(*) FROM events WHERE code = 'TRAIL_BROKEN'"))
                .isZero();
        assertThat(Trails.isIntact(one.database())).isTrue();
    }

    @Test
    void aKeyIdThatIsTakenButNotCommittedIsNotRememberedAsDead() {
        long taken = count("SELECT nextval('key_ids')");
        LinkReply.Grant later = door.write(other, "south");
        assertThat(later.keyId()).isGreaterThan(taken);
        byte[] guess = new LinkReply.Grant(
                        later.lease(),
                        taken,
                        later.suite(),
                        later.kind(),
                        later.key(),
                        later.scope(),
                        later.writer(),
                        later.proving())
                .cipher()
                .seal(MessageType.LIVE, 0, 0, "south/door", MessageCipher.NO_BINDING, new byte[1]);
        CompletableFuture<Boolean> verified = new CompletableFuture<>();

        try (OpenTransaction mayHaveTakenIt = OpenTransaction.in("north", one.service(), unchanged -> {})) {
            other.service().verifies("south/door", guess, outcome -> verified.complete(outcome.get()));
            door.renew(other, later.keyId());
            door.renew(other, later.keyId());
            door.write(other, "south");
            assertThat(verified).isNotDone();
        }

        assertThat(verified.join()).isFalse();
    }

    @Test
    void aLostHintIsRepeatedForAsMuchLongerAsItsCommitWaitedForItsTurn() throws Exception {
        LinkReply.Grant grant = lamp.write(one, "north");
        CompletableFuture<Void> blocked;
        long released;
        try (Connection committing = DriverManager.getConnection(url)) {
            new Sql(committing).exists("SELECT pg_advisory_lock('counters'::regclass::oid::int, 3)");
            blocked = CompletableFuture.runAsync(
                    () -> one.setLevel("north", "lamp", AccessLevel.BLOCKED), task -> new Thread(task).start());
            Thread.sleep(1800);
            released = one.service().now();
        }
        blocked.join();

        long lastLeaseEnds = released - 100 + grant.lease().seconds() * 1000L;
        List<Key> toHint = other.database().transact(records -> records.keysChangedUnderLease(lastLeaseEnds));
        assertThat(toHint).extracting(Key::id).containsExactly(grant.keyId());
    }

    @Test
    void aBatchLeavesRoomInPostgresForTheLocksOfOtherGateways() {
        List<CompletableFuture<Long>> held = new ArrayList<>();
        try (OpenTransaction gathering = OpenTransaction.in("north", one.service(), unchanged -> {})) {
            for (int request = 0; request < 256; request++) {
                String prefix = request + "-";
                Set<StoreLock> locks = IntStream.range(0, 16)
                        .mapToObj(n -> StoreLock.environment(prefix + n))
                        .collect(Collectors.toSet());
                CompletableFuture<Long> count = new CompletableFuture<>();
                held.add(count);
                one.database()
                        .transact(
                                new LockPlan(false, records -> locks),
                                records -> Sql.of(records)
                                        .number(
                                                "SELECT COUNT(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()"),
                                outcome -> count.completeAsync(outcome, Runnable::run));
            }
        }

        assertThat(held).extracting(CompletableFuture::join).allMatch(count -> count > 16 && count < 550);
    }

    private long count(String query) {
        return one.database().browse(sql -> sql.number(query));
    }
}
