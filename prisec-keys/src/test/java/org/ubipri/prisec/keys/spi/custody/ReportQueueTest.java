package org.ubipri.prisec.keys.spi.custody;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.custody.ReportQueue.Batch;
import org.ubipri.prisec.keys.spi.custody.ReportQueue.Publication;
import org.ubipri.prisec.keys.spi.link.Clocks;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Fields;

class ReportQueueTest {
    private long now = 1_000_000;
    private final KeyService service = new KeyService(new MemoryStore(), DeviceLimits.DEFAULT, Clocks.of(() -> now));
    private final ReportIntake reports = service.newReportIntake();
    private final ReportQueue queue = service.newReportQueue();
    private final List<String> dropped = new ArrayList<>();
    private DeviceSecrets node;

    @BeforeEach
    void aNodeOnAChannelOfEvents() {
        service.administer("test", site -> site.putEnvironment(new Environment("home", EnvironmentType.PRIVATE)));
        putChannel("events");
        node = enrol("node");
        service.watch(new LinkService.Watcher() {
            @Override
            public void happened(Event event) {
                if (event.code().equals(ReportQueue.DROPPED)) {
                    dropped.add(event.device() + ": " + event.detail());
                }
            }
        });
    }

    @Test
    void aLongBacklogComesOutWholeInOrderAndOnce() {
        LongStream.range(0, 700).forEach(sequence -> store(node, sequence));

        assertThat(sequencesOf(publishAll()))
                .isEqualTo(LongStream.range(0, 700).boxed().toList());
        assertThat(queue.hasReports()).isFalse();
    }

    @Test
    void aFullQueueRefusesItsOwnNodeAloneAndDropsNothing() {
        LongStream.range(0, ReportIntake.MOST_WAITING).forEach(sequence -> store(node, sequence));

        assertThatThrownBy(() -> store(node, ReportIntake.MOST_WAITING))
                .hasFieldOrPropertyWithValue("reason", Reason.BUSY);
        store(enrol("other"), 0);
        assertThat(publishAll()).hasSize(ReportIntake.MOST_WAITING + 1);
        store(node, ReportIntake.MOST_WAITING);
    }

    @Test
    void aFrameThatIsStoredIsADuplicate() {
        store(node, 1);
        store(node, 2);

        assertThatThrownBy(() -> store(node, 1)).hasFieldOrPropertyWithValue("reason", Reason.DUPLICATE);
        assertThat(sequencesOf(publishAll())).containsExactly(1L, 2L);
    }

    @Test
    void aNodeThatTheBrokerRefusesPausesAloneAndKeepsItsEnvelope() {
        store(node, 1);
        Batch failed = queue.next(1);
        queue.finish(failed, Set.of());
        store(node, 2);
        store(enrol("other"), 7);

        assertThat(sequencesOf(publishAll())).containsExactly(7L);
        now += ReportQueue.PAUSE_MILLIS;
        List<Publication> again = publishAll();
        assertThat(sequencesOf(again)).containsExactly(1L, 2L);
        assertThat(again.get(0).envelope())
                .isEqualTo(failed.byNode().get(0).get(0).envelope());
    }

    @Test
    void aReplicaLeavesAClaimedNodeAloneUntilTheClaimRunsOut() {
        store(node, 1);
        assertThat(service.newReportQueue().next(10).byNode()).hasSize(1);
        store(node, 2);

        assertThat(publishAll()).isEmpty();
        now += ReportQueue.CLAIM_MILLIS;
        assertThat(sequencesOf(publishAll())).containsExactly(1L, 2L);
    }

    @Test
    void whatIsUnderARevokedKeyIsDroppedAndInTheTrail() {
        store(node, 1);
        setLevel("node", AccessLevel.BLOCKED);
        setLevel("node", AccessLevel.BASIC);
        store(node, 2);

        assertThat(sequencesOf(publishAll())).containsExactly(2L);
        assertThat(dropped).singleElement().asString().contains("node: ", "home/node", "sequence 1", "REVOKED");
    }

    @Test
    void whatADeviceLeftBehindWithItsCredentialsIsInTheTrailThoughItsKeyIsGone() {
        store(node, 1);
        service.administer("test", site -> site.credentials().issue("node"));
        now += Duration.ofDays(40).toMillis();

        assertThat(publishAll()).isEmpty();
        assertThat(dropped).singleElement().asString().contains("credentials have been revoked");
    }

    @Test
    void aReportThatOutlivesItsKeyIsSealedAgainAndStaysAheadOfLaterOnes() throws Exception {
        store(node, 1);
        now += Duration.ofDays(40).toMillis();
        store(node, 2);

        List<Publication> published = publishAll();
        assertThat(sequencesOf(published)).containsExactly(1L, 2L);
        assertThat(published).allMatch(each -> service.verifies(each.topic(), each.envelope()));
        assertCountersRise(published);
        assertThat(dropped).isEmpty();
    }

    @Test
    void itIsNotSealedAgainForADeviceThatMayNoLongerWrite() {
        store(node, 1);
        now += Duration.ofDays(40).toMillis();
        setLevel("node", AccessLevel.BLOCKED);

        assertThat(publishAll()).isEmpty();
        assertThat(dropped).singleElement().asString().contains("DENIED");
    }

    @Test
    void aReportThatWaitsWhileProofsAreTurnedOnIsSealedAgain() throws Exception {
        putChannel("events", false);
        store(node, 1);

        putChannel("events", true);

        assertThat(Envelope.parse(publishAll().get(0).envelope()).isProven()).isTrue();
        assertThat(dropped).isEmpty();
    }

    @Test
    void aCommandOlderThanItsLeaseIsDropped() {
        putChannel("commands");
        store(node, 1);
        now += 50_000;
        store(node, 2);
        now += 11_000;

        assertThat(sequencesOf(publishAll())).containsExactly(2L);
        assertThat(dropped).singleElement().asString().contains("sequence 1", "older than");
    }

    @Test
    void aReportIsStoredThoughItsDeviceMayHaveNoNewKeyYet() throws Exception {
        for (int sequence = 0; sequence < DeviceLimits.DEFAULT.writeBurst(); sequence++) {
            byte[] write = new LinkRequest.Write("home/node", 0, 255, Abilities.TAGS).encode();
            service.answer(node.linkCipher().sealRequest(new RequestHeader(node.number(), 9, sequence), write));
        }
        store(node, 1);
        assertThat(publishAll()).isEmpty();

        now += ReportQueue.PAUSE_MILLIS;
        store(node, 2);
        List<Publication> published = publishAll();
        assertThat(sequencesOf(published)).containsExactly(1L, 2L);
        assertCountersRise(published);
    }

    private static void assertCountersRise(List<Publication> two) throws BadFrameException {
        Envelope first = Envelope.parse(two.get(0).envelope());
        Envelope second = Envelope.parse(two.get(1).envelope());
        assertThat(second.keyId()).isEqualTo(first.keyId());
        assertThat(second.counter()).isGreaterThan(first.counter());
    }

    private List<Publication> publishAll() {
        List<Publication> published = new ArrayList<>();
        for (Batch batch = queue.next(256); !batch.isEmpty(); batch = queue.next(256)) {
            List<Publication> all =
                    batch.byNode().stream().flatMap(List::stream).toList();
            queue.finish(batch, all.stream().map(Publication::report).collect(Collectors.toSet()));
            published.addAll(all);
        }
        return published;
    }

    private static List<Long> sequencesOf(List<Publication> published) {
        return published.stream().map(each -> each.report().sequence()).toList();
    }

    private void store(DeviceSecrets from, long sequence) {
        byte[] frame = from.linkCipher().sealRequest(new RequestHeader(from.number(), 1, sequence), new byte[] {5, 42});
        reports.take(List.of(new ReportIntake.Arrival(frame, false))).get(0).publication();
    }

    private void putChannel(String kind) {
        putChannel(kind, true);
    }

    private void putChannel(String kind, boolean proveWriter) {
        Channel channel = Channel.read("all", Fields.parse("""
                {"environment": "home", "topic": "home/{writer}", "kind": "%s", "write": "GUEST", "read": "GUEST"}
                """.formatted(kind)));
        service.administer("test", site -> site.putChannel(channel.orProveWriter(proveWriter)));
    }

    private DeviceSecrets enrol(String id) {
        service.administer(
                "test",
                site -> site.putDevice(new Device(id, DeviceProfile.builtIn("esp32"), null, null, "home/" + id)));
        setLevel(id, AccessLevel.BASIC);
        return service.administer("test", site -> site.credentials().issue(id));
    }

    private void setLevel(String id, AccessLevel level) {
        service.administer("test", site -> site.levels().put("home", Presence.Subject.device(id), level, null));
    }
}
