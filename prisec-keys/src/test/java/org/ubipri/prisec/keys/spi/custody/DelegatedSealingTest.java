package org.ubipri.prisec.keys.spi.custody;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.link.Clocks;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Fields;

class DelegatedSealingTest {
    private static final String TOPIC = "home/t";

    private final MemoryStore memory = new MemoryStore();
    private boolean commitsFail;
    private long now;
    private final KeyService service = new KeyService(
            new Store() {
                @Override
                public <T> T transact(Function<Transaction, T> work) {
                    return memory.transact(records -> {
                        T result = work.apply(records);
                        if (commitsFail) {
                            throw new IllegalStateException("the disk is full");
                        }
                        return result;
                    });
                }
            },
            DeviceLimits.DEFAULT,
            Clocks.of(() -> now));
    private final ReportIntake reports = service.newReportIntake();
    private final DeviceSecrets device = service.administer("test", site -> {
        site.putEnvironment(new Environment("home", EnvironmentType.PRIVATE));
        site.putChannel(Channel.read(
                "all",
                Fields.of(Map.of(
                        "environment",
                        "home",
                        "topic",
                        "home/#",
                        "kind",
                        "events",
                        "write",
                        "GUEST",
                        "read",
                        "GUEST"))));
        site.putDevice(new Device("node", DeviceProfile.builtIn("esp32"), null, null, TOPIC));
        site.levels().put("home", Presence.Subject.device("node"), AccessLevel.BASIC, null);
        return site.credentials().issue("node");
    });

    @Test
    void theIdOfAKeyThatWasRolledBackIsNotMistakenForOurs() throws Exception {
        commitsFail = true;
        assertThatThrownBy(this::seal).hasMessage("the disk is full");
        commitsFail = false;
        // Stands for a store that gives the id again: the device's own key is stored under the one that we remember.
        service.answer(frame(0, new LinkRequest.Write(TOPIC, 0, 255, Abilities.TAGS).encode()))
                .orElseThrow();
        memory.transact(records -> {
            Key own = records.activeKeysOf("node").get(0);
            records.addKey(
                    new Key(
                            1,
                            own.channel(),
                            "node",
                            own.scope(),
                            own.suite(),
                            0,
                            own.proof(),
                            own.sealedBy(),
                            now,
                            own.ageStart(),
                            own.state(),
                            own.retiresAt(),
                            own.cause()),
                    records.secretsOf(own),
                    new RequestHeader(device.number(), 1, 1));
            records.deleteKey(own.id());
            return true;
        });

        assertThat(seal().keyId()).isNotEqualTo(1);
    }

    @Test
    void aKeyIsLeftWhenItsTimeHasComeThoughNoSweepHasRun() throws Exception {
        Envelope first = seal();
        assertThat(seal()).extracting(Envelope::keyId, Envelope::counter).containsExactly(first.keyId(), 1L);
        now += Duration.ofDays(1).toMillis();
        assertThat(seal()).extracting(Envelope::keyId, Envelope::counter).containsExactly(first.keyId() + 1, 0L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReportTopicThatAnotherGatewayGaveCountsHereToo(boolean noticeArrives) {
        KeyService other = new KeyService(memory, DeviceLimits.DEFAULT, Clocks.of(() -> now));
        if (noticeArrives) {
            other.watch(service.replicaWatcher());
        }
        DeviceProfile profile = DeviceProfile.builtIn("esp32");
        byte[] report = frame(0, new byte[] {5, 42});
        other.administer("test", site -> site.putDevice(new Device("node", profile, null, null, null)));
        reports.take(List.of(new ReportIntake.Arrival(report, true)));
        assertThat(reports.mayBeReport(report)).isFalse();

        other.administer("test", site -> site.putDevice(new Device("node", profile, null, null, TOPIC)));
        if (!noticeArrives) {
            service.catchUp();
        }

        assertThat(reports.mayBeReport(report)).isTrue();
    }

    private Envelope seal() throws BadFrameException {
        List<DelegatedSealing.Clear> message =
                List.of(new DelegatedSealing.Clear(TOPIC, new byte[1], MessageType.LIVE));
        return Envelope.parse(
                service.sealing().seal("test", "node", message).get(0).get().envelope());
    }

    private byte[] frame(long sequence, byte[] body) {
        return device.linkCipher().sealRequest(new RequestHeader(device.number(), 1, sequence), body);
    }
}
