package org.ubipri.prisec.keys.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.custody.ReportIntake;
import org.ubipri.prisec.keys.spi.custody.ReportQueue;
import org.ubipri.prisec.keys.spi.link.Clocks;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Fields;

class DeviceCredentialsTest {
    private static final byte[] WRITE = new LinkRequest.Write("home/node", 0, 255, Abilities.TAGS).encode();
    private static final byte[] REPORT = {5, 42};

    private long now = 1_000_000;
    private final KeyService service = new KeyService(new MemoryStore(), DeviceLimits.DEFAULT, Clocks.of(() -> now));
    private final ReportIntake reports = service.newReportIntake();
    private final ReportQueue queue = service.newReportQueue();
    private DeviceSecrets old;
    private DeviceSecrets next;

    @BeforeEach
    void aNodeInTheMiddleOfARotation() {
        old = service.administer("test", site -> {
            site.putEnvironment(new Environment("home", EnvironmentType.PRIVATE));
            site.putChannel(Channel.read("all", Fields.parse("""
                    {"environment": "home", "topic": "home/{writer}", "kind": "events", "write": "GUEST", "read": "GUEST"}
                    """)));
            site.putDevice(new Device("node", DeviceProfile.builtIn("esp32"), null, null, "home/node"));
            site.levels().put("home", Presence.Subject.device("node"), AccessLevel.BASIC, null);
            return site.credentials().issue("node");
        });
        next = service.administer("test", site -> site.credentials().rotate("node"));
    }

    @Test
    void eachSetHasItsOwnReplayProtection() {
        for (DeviceSecrets secrets : List.of(old, next)) {
            assertThat(service.answer(frame(secrets, 1, WRITE))).isPresent();
            assertThat(service.answer(frame(secrets, 1, WRITE))).isEmpty();
        }
        assertThat(service.answer(frame(old, 1, WRITE))).isEmpty();
        assertThat(service.answer(frame(old, 2, WRITE))).isEmpty();
    }

    @Test
    void neitherADamagedFrameNorAWrongPasswordCountsAsAUse() {
        byte[] damaged = frame(next, 1, WRITE);
        damaged[damaged.length - 1] ^= 1;
        assertThat(service.answer(damaged)).isEmpty();
        assertThat(service.admits("node", "wrong")).isFalse();
        assertThat(service.admits("node", old.mqttPassword())).isTrue();

        assertThat(service.admits("node", next.mqttPassword())).isTrue();
        assertThat(service.admits("node", old.mqttPassword())).isFalse();
        assertThat(service.answer(frame(old, 1, WRITE))).isEmpty();
    }

    @Test
    void aStoredReportOutlivesBothItsKeyAndItsCredentialsWhichAdmitNobodyMeanwhile() {
        report(old, 1);
        report(next, 1);
        assertThatThrownBy(() -> report(old, 2)).hasFieldOrPropertyWithValue("reason", Reason.BAD_TAG);
        assertThat(service.admits("node", old.mqttPassword())).isFalse();
        now += Duration.ofDays(40).toMillis();

        assertThat(publishAll())
                .allMatch(each -> service.verifies(each.topic(), each.envelope()))
                .extracting(each -> each.report().deviceNumber())
                .containsExactly(old.number(), next.number());
        assertThat(links()).containsExactly(next.number());
    }

    @Test
    void aRevocationTakesAFormerLinkToo() {
        report(old, 1);
        report(next, 1);
        assertThat(links()).containsExactly(next.number(), old.number());
        service.administer("test", site -> site.credentials().revoke("node"));
        assertThat(links()).isEmpty();
        assertThat(publishAll()).isEmpty();
    }

    private List<Long> links() {
        return service.administer("test", site -> site.records().linksOf("node")).stream()
                .map(LinkState::number)
                .toList();
    }

    private List<ReportQueue.Publication> publishAll() {
        ReportQueue.Batch batch = queue.next(10);
        List<ReportQueue.Publication> all =
                batch.byNode().stream().flatMap(List::stream).toList();
        queue.finish(batch, all.stream().map(ReportQueue.Publication::report).collect(Collectors.toSet()));
        return all;
    }

    private void report(DeviceSecrets from, long sequence) {
        reports.take(List.of(new ReportIntake.Arrival(frame(from, sequence, REPORT), false)))
                .get(0)
                .publication();
    }

    private static byte[] frame(DeviceSecrets from, long sequence, byte[] body) {
        return from.linkCipher().sealRequest(new RequestHeader(from.number(), 1, sequence), body);
    }
}
