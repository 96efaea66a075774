package org.ubipri.prisec.gateway.storage.database;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.ubipri.prisec.gateway.storage.database.TwoWings.NO_BATTERY;
import static org.ubipri.prisec.gateway.storage.database.TwoWings.blocking;
import static org.ubipri.prisec.gateway.storage.database.TwoWings.enrol;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.gateway.storage.database.TwoWings.Node;
import org.ubipri.prisec.gateway.storage.database.TwoWings.Replica;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** What is answered while a transaction holds the whole site, as that of a large site file does. */
@Timeout(value = 3, unit = MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LongTransactionTest {
    private static final LinkReply REVOKED = new LinkReply.Refused(Reason.REVOKED);

    @TempDir
    Path directory;

    private TwoWings site;
    private Replica busy;
    private Replica asked;
    private Node lamp;
    private LinkReply.Grant grant;

    enum Where {
        H2,
        POSTGRES,
        ANOTHER_REPLICA
    }

    private void start(Where where) throws IOException {
        site = new TwoWings(
                directory, where == Where.H2 ? null : PostgresServer.shared().newSite());
        busy = site.start();
        asked = where == Where.ANOTHER_REPLICA ? site.start() : busy;
        lamp = enrol(busy, "lamp", "north");
        grant = lamp.write(busy, "north");
    }

    @AfterEach
    void close() throws Exception {
        site.close();
    }

    @ParameterizedTest
    @EnumSource
    void whatChangesNothingIsAnsweredFromTheLastCommitAndThenFromTheNext(Where where) throws IOException {
        start(where);
        KeyService service = asked.service();
        byte[] envelope =
                grant.cipher().seal(MessageType.LIVE, 0, 0, "north/lamp", MessageCipher.NO_BINDING, new byte[1]);
        CompletableFuture<LinkReply> write;
        try (OpenTransaction revoking = OpenTransaction.onSite(busy.service(), blocking("lamp", "north"))) {
            write = lamp.send(asked, lamp.writeIn("north"));

            assertThat(lamp.renew(asked, grant.keyId())).isInstanceOf(LinkReply.Renewal.class);
            assertThat(service.verifies("north/lamp", envelope)).isTrue();
            assertThat(service.admits("lamp", lamp.secrets.mqttPassword())).isTrue();
            assertThat(service.rightsOf("lamp").mayWrite("north/lamp")).isTrue();
            assertThat(asked.database().isUp()).isTrue();
            assertThat(write).isNotDone();
        }

        assertThat(lamp.renew(asked, grant.keyId())).isEqualTo(REVOKED);
        assertThat(service.verifies("north/lamp", envelope)).isFalse();
        assertThat(write.join()).isEqualTo(new LinkReply.Refused(Reason.DENIED));
    }

    @ParameterizedTest
    @EnumSource
    void renewalsThatMustBeRecordedAreAnsweredFirstAndRecordedAfterwards(Where where) throws IOException {
        start(where);
        LinkRequest batch =
                new LinkRequest.Batch(Collections.nCopies(20, new LinkRequest.Renew(grant.keyId(), NO_BATTERY)));
        RequestHeader before = lamp.nextHeader();
        RequestHeader during = lamp.nextHeader();
        lamp.send(asked, before, batch).join();
        try (OpenTransaction open = OpenTransaction.onSite(busy.service(), unchanged -> {})) {
            assertThat(((LinkReply.Answers)
                                    lamp.send(asked, during, batch).join().orElseThrow())
                            .parts())
                    .hasSize(20)
                    .allMatch(LinkReply.Renewal.class::isInstance);
            assertThat(lamp.send(asked, before, batch).join()).as("a replay").isEmpty();
            assertThat(lamp.ask(asked, new LinkRequest.Renew(grant.keyId(), 1))).isInstanceOf(LinkReply.Renewal.class);
            assertThat(lamp.renew(asked, 999)).isEqualTo(new LinkReply.Refused(Reason.UNKNOWN_KEY));
        }

        await().atMost(1, MINUTES)
                .until(() -> asked.service()
                        .administer(
                                "test", now -> now.linkOf("lamp").orElseThrow().lowBattery()));
        await().atMost(1, MINUTES)
                .until(() -> asked.database()
                                .browse(sql -> sql.number("SELECT COUNT(*) FROM events WHERE code = 'UNKNOWN_KEY'"))
                        == 1);
        assertThat(lamp.send(busy, during, batch).join()).as("a replay").isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aRenewalThatIsCommittedButSlowToEndIsNotTakenForItsOwnReplay(Where where) throws IOException {
        start(where);
        asked.service().watch(new LinkService.Watcher() {
            @Override
            public void seen(String device, int batteryPercent) {
                await().pollDelay(1, SECONDS).until(() -> true);
            }
        });
        LinkRequest batch =
                new LinkRequest.Batch(Collections.nCopies(20, new LinkRequest.Renew(grant.keyId(), NO_BATTERY)));

        assertThat(lamp.send(asked, lamp.nextHeader(), batch).join()).isPresent();
    }

    @ParameterizedTest
    @EnumSource
    void theRenewalThatAHintPromptsSeesTheChange(Where where) throws Exception {
        start(where);
        CompletableFuture<CompletableFuture<LinkReply>> prompted = new CompletableFuture<>();
        busy.service().watch(new LinkService.Watcher() {
            @Override
            public void hint(String device, byte[] frame) {
                prompted.complete(lamp.send(asked, new LinkRequest.Renew(grant.keyId(), NO_BATTERY)));
            }
        });
        try (OpenTransaction revoking = OpenTransaction.onSite(busy.service(), blocking("lamp", "north"))) {
            assertThat(lamp.renew(asked, grant.keyId())).isInstanceOf(LinkReply.Renewal.class);
            assertThat(prompted).isNotDone();
        }

        assertThat(prompted.join().join()).isEqualTo(REVOKED);
    }

    @ParameterizedTest
    @EnumSource
    void aLostHintIsRepeatedUntilTheLeasesGivenMeanwhileHaveEnded(Where where) throws Exception {
        start(where);
        AtomicLong began = new AtomicLong();
        try (OpenTransaction revoking = OpenTransaction.onSite(
                busy.service(), blocking("lamp", "north").andThen(open -> began.set(open.now())))) {
            Thread.sleep(1500);
        }

        long lastLeaseEnds = began.get() + 1400 + grant.lease().seconds() * 1000L;
        List<Key> toHint = asked.database().transact(records -> records.keysChangedUnderLease(lastLeaseEnds));
        assertThat(toHint).extracting(Key::id).containsExactly(grant.keyId());
    }

    @ParameterizedTest
    @EnumSource
    void aLevelThatEndsMeanwhileRenewsNothingAndHoldsUpOnlyItsEnvironment(Where where) throws IOException {
        start(where);
        Node guest = enrol(busy, "guest", "south");
        long key = guest.write(busy, "south").keyId();
        busy.service()
                .administer("test", now -> now.levels().put("south", Subject.device("guest"), AccessLevel.BASIC, 600L));
        CompletableFuture<LinkReply> late;
        try (OpenTransaction open = OpenTransaction.onSite(busy.service(), unchanged -> {})) {
            site.skippedMillis.set(601_000);
            late = guest.send(asked, new LinkRequest.Renew(key, NO_BATTERY));

            assertThat(lamp.renew(asked, grant.keyId())).isInstanceOf(LinkReply.Renewal.class);
            assertThat(asked.service().rightsOf("lamp").mayWrite("north/lamp")).isTrue();
        }

        assertThat(late.join()).isEqualTo(REVOKED);
    }
}
