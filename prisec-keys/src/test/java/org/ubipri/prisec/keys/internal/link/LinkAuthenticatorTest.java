package org.ubipri.prisec.keys.internal.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.custody.ReportIntake;
import org.ubipri.prisec.keys.spi.custody.ReportIntake.Arrival;
import org.ubipri.prisec.keys.spi.custody.ReportIntake.Taken;
import org.ubipri.prisec.keys.spi.link.LinkService.Answer;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.SiteRecords;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Fields;

/** Two services share one store, and neither gets the other's notices. */
class LinkAuthenticatorTest {
    private static final byte[] LISTEN = new LinkRequest.Listen("home/#", Abilities.TAGS).encode();
    private static final byte[] REPORT = {5, 42};

    private final MemoryStore memory = new MemoryStore();
    private final WatchedStore store = new WatchedStore();
    private final KeyService service = new KeyService(store);
    private final ReportIntake reports = service.newReportIntake();
    private final KeyService replica = new KeyService(memory);
    private final DeviceSecrets node = replica.administer("test", site -> {
        site.putEnvironment(new Environment("home", EnvironmentType.PRIVATE));
        site.putChannel(Channel.read("all", Fields.parse("""
                {"environment": "home", "topic": "home/#", "kind": "events", "write": "GUEST", "read": "GUEST"}
                """)));
        site.putDevice(new Device("node", DeviceProfile.builtIn("esp32"), null, null, "home/t"));
        site.levels().put("home", Presence.Subject.device("node"), AccessLevel.BASIC, null);
        return site.credentials().issue("node");
    });
    private long sequence;

    enum Way {
        MQTT,
        CALLBACK,
        OBSERVE,
        REPORT
    }

    private final class WatchedStore implements Store {
        int transactions;
        Runnable beforeNext = () -> {};
        /** While it is set, transactions with a callback wait here. */
        Deque<Runnable> queue;

        @Override
        public <T> T transact(Function<Transaction, T> work) {
            Runnable before = beforeNext;
            beforeNext = () -> {};
            before.run();
            transactions++;
            return memory.transact(work);
        }

        @Override
        public <T> void transact(Function<Transaction, T> work, Callback<T> callback) {
            Runnable job = () -> callback.endWith(() -> transact(work));
            if (queue == null) {
                job.run();
            } else {
                queue.add(job);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void forgeriesInALinksNameCostOneFetchOfItsKeysAndThenNothing(Way way) {
        assertThat(isAnswered(way, forged(way))).isFalse();
        store.transactions = 0;

        for (int i = 0; i < 100; i++) {
            assertThat(isAnswered(way, forged(way))).isFalse();
        }

        assertThat(store.transactions).isZero();
        assertThat(isAnswered(way, request(node, way))).isTrue();
        assertThat(store.transactions).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void credentialsReplacedBetweenTheTagsCheckAndTheTransactionAreRefused(Way way) {
        assertThat(isAnswered(way, request(node, way))).isTrue();
        List<DeviceSecrets> issued = new ArrayList<>();
        store.beforeNext = () -> issued.add(reissue());

        assertThat(isAnswered(way, request(node, way))).isFalse();

        assertThat(isAnswered(way, request(issued.get(0), way))).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void aDeviceDeletedBetweenThemIsRefusedAndThenCostsNothing(Way way) {
        assertThat(isAnswered(way, request(node, way))).isTrue();
        store.beforeNext = () -> replica.administer("test", site -> site.deleteDevice("node"));

        assertThat(isAnswered(way, request(node, way))).isFalse();

        store.transactions = 0;
        assertThat(isAnswered(way, request(node, way))).isFalse();
        assertThat(store.transactions).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aNumberThatWasNamedTooEarlyWorksOnceAReplicaHasIssuedIt(Way way) {
        assertThat(isAnswered(way, naming(node.number() + 1))).isFalse();

        DeviceSecrets next = reissue();

        assertThat(next.number()).isEqualTo(node.number() + 1);
        assertThat(isAnswered(way, request(next, way))).isTrue();
    }

    @Test
    void otherKeysUnderTheSameNumberCountInPlaceOfThoseRemembered() {
        assertThat(service.answer(request(node, Way.MQTT))).isPresent();
        KeyMaterial key = KeyMaterial.random(node.suite().keyBits());
        memory.transact(records -> {
            LinkState link = records.linkOf("node").orElseThrow();
            records.deleteLink(link);
            records.addLink(link, new SiteRecords.LinkSecrets(key, key, new byte[32]));
            return true;
        });

        assertThat(service.answer(request(node, Way.MQTT))).isEmpty();
        assertThat(service.answer(
                        request(new DeviceSecrets("node", node.number(), node.suite(), key, key, "x"), Way.MQTT)))
                .isPresent();
    }

    @Test
    void madeUpNumbersShareOneReadAndHoldUpNoNewDevice() {
        store.queue = new ArrayDeque<>();
        List<Optional<Answer>> answers = new ArrayList<>();
        for (int number = 1000; number < 2000; number++) {
            service.answer(naming(number), outcome -> answers.add(outcome.get()));
        }
        service.answer(request(reissue(), Way.CALLBACK), outcome -> answers.add(outcome.get()));

        while (!store.queue.isEmpty()) {
            store.queue.remove().run();
        }

        assertThat(store.transactions)
                .as("the first number's read, one for all that came after it, and the device's request")
                .isEqualTo(3);
        assertThat(answers).hasSize(1001).filteredOn(Optional::isPresent).hasSize(1);
    }

    @Test
    void aFailedReadReachesItsCallerAndIsNotRemembered() {
        store.beforeNext = () -> {
            throw new IllegalStateException("the database failed");
        };

        assertThatThrownBy(() -> service.answer(request(node, Way.MQTT))).hasMessage("the database failed");
        assertThat(service.answer(request(node, Way.MQTT))).isPresent();
    }

    @Test
    void reportsKeepTheirPlacesAmongForgeries() {
        assertThat(isAnswered(Way.REPORT, request(node, Way.REPORT))).isTrue();
        List<byte[]> frames =
                List.of(forged(Way.REPORT), request(node, Way.REPORT), new byte[1], request(node, Way.REPORT));

        List<Taken> taken = reports.take(
                frames.stream().map(frame -> new Arrival(frame, false)).toList());

        assertThat(taken).map(each -> each.reply().isPresent()).containsExactly(false, true, false, true);
        assertThatThrownBy(taken.get(0)::publication).hasFieldOrPropertyWithValue("reason", Reason.BAD_TAG);
        assertThatThrownBy(taken.get(2)::publication).hasMessageContaining("does not start with B2");
    }

    private boolean isAnswered(Way way, byte[] frame) {
        return switch (way) {
            case MQTT -> service.answerOverMqtt(frame).isPresent();
            case OBSERVE -> service.register(frame).isPresent();
            case REPORT ->
                reports.take(List.of(new Arrival(frame, true))).get(0).reply().isPresent();
            case CALLBACK -> {
                List<Supplier<Optional<Answer>>> outcomes = new ArrayList<>();
                service.answer(frame, outcomes::add);
                assertThat(outcomes).hasSize(1);
                yield outcomes.get(0).get().isPresent();
            }
        };
    }

    private DeviceSecrets reissue() {
        return replica.administer("test", site -> site.credentials().issue("node"));
    }

    private byte[] request(DeviceSecrets from, Way way) {
        return from.linkCipher()
                .sealRequest(new RequestHeader(from.number(), 1, sequence++), way == Way.REPORT ? REPORT : LISTEN);
    }

    private byte[] forged(Way way) {
        byte[] frame = request(node, way);
        frame[frame.length - 1] ^= 1;
        return frame;
    }

    private byte[] naming(long number) {
        return node.linkCipher().sealRequest(new RequestHeader(number, 1, sequence++), LISTEN);
    }
}
