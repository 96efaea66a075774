package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.access.AccessLevel.ADMIN;
import static org.ubipri.prisec.access.AccessLevel.BASIC;
import static org.ubipri.prisec.access.AccessLevel.BLOCKED;
import static org.ubipri.prisec.access.AccessLevel.GUEST;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.client.internal.Simulation.Sent;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.spi.protocol.MessageType;

/** Each event that changes keys, as running clients meet it. */
class KeysFollowAccessTest {
    private static final String READING = "events/sensor";

    private final Simulation home = new Simulation();
    private Peer sensor;
    private Peer phone;

    @BeforeEach
    void furnish() {
        home.channel("events", "events/{writer}", "events", "");
        home.channel("state", "state/{writer}", "state", "");
        home.channel("commands", "commands/{reader}", "commands", "");
        sensor = home.enter("sensor", BASIC);
        phone = home.enter("phone", BASIC).listening("#");
    }

    @ParameterizedTest
    @ValueSource(strings = {"events", "state"})
    void whatWasSealedBeforeAChannelTookCommandsCannotBeReplayed(String kind) {
        home.channel("door", "door/#", kind, "");
        sensor.outcome(sensor.enqueue(
                "door/lock", Simulation.bytes("open"), kind.equals("state") ? MessageType.RETAINED : MessageType.LIVE));
        Simulation.Sent old = home.last();

        home.channel("door", "door/#", "commands", "");
        home.inject(old);
        Peer restarted = home.restart(phone).listening("#");
        home.inject(old);

        assertThat(phone.texts()).containsExactly("open");
        assertThat(restarted.reasons()).containsExactly(Reason.REVOKED);
    }

    @Test
    void changesMadeTogetherRevokeNothingForAStateInBetween() {
        sensor.retain("state/sensor", "21.5");
        Simulation.Sent retained = home.last();
        Channel closed = Channel.read(
                "state",
                Simulation.json(
                        "{'environment': 'home', 'topic': 'state/{writer}', 'kind': 'state', 'write': 'ADMIN', 'read': 'GUEST'}"));

        home.change(site -> site.batch(() -> {
            site.levels().put("home", Subject.device("phone"), AccessLevel.BLOCKED, null);
            site.putChannel(closed);
            site.levels().put("home", Subject.device("sensor"), AccessLevel.ADMIN, null);
            site.levels().put("home", Subject.device("phone"), BASIC, null);
        }));
        Peer newcomer = home.enter("newcomer", GUEST).listening("state/+");
        home.inject(retained);

        assertThat(newcomer.texts()).containsExactly("21.5");
        assertThat(home.eventCodes(Event.Type.REVOCATION)).isEmpty();
    }

    @Test
    void changesMadeTogetherStillTakeRightsAway() {
        sensor.send(READING, "before");
        sensor.send("state/sensor", "before");
        Channel changed = Channel.read(
                "state",
                Simulation.json(
                        "{'environment': 'home', 'topic': 'state/{writer}', 'kind': 'state', 'write': 'BASIC', 'read': 'BASIC'}"));

        home.change(site -> site.batch(() -> {
            site.levels().put("home", Subject.device("phone"), AccessLevel.BLOCKED, null);
            site.putChannel(changed);
        }));
        sensor.send(READING, "after");
        sensor.send("state/sensor", "after");

        assertThat(phone.texts()).containsExactly("before", "before");
        assertThat(home.eventCodes(Event.Type.RETIREMENT)).containsExactly("READER_LEFT", "CHANNEL_CHANGED");
    }

    @Test
    void lostHintsCanBeRepeatedForAsLongAsALeaseCouldRun() {
        sensor.send(READING, "before");
        home.hintsFlow = false;
        home.level("phone", AccessLevel.BLOCKED);
        home.restartGateway();

        home.service.repeatHints(home::down);
        home.settle();
        sensor.send(READING, "after");

        assertThat(phone.texts()).containsExactly("before");
        home.pass(3_601_000);
        List<String> hinted = new ArrayList<>();
        home.service.repeatHints((device, frame) -> hinted.add(device));
        assertThat(hinted).isEmpty();
    }

    @Test
    void aReaderThatLeftCannotOpenWhatFollows() {
        Peer guest = home.enter("guest", GUEST).listening("events/+");
        sensor.send(READING, "before");
        long oldKey = home.last().keyId();

        home.change(site -> site.levels().delete("home", Subject.device("guest")));
        sensor.send(READING, "after");

        assertThat(home.last().keyId()).isNotEqualTo(oldKey);
        assertThat(guest.texts()).containsExactly("before");
        assertThat(guest.reasons()).containsExactly(Reason.DENIED, Reason.DENIED);
        assertThat(phone.texts()).containsExactly("before", "after");
    }

    @Test
    void aReaderThatJoinedCannotOpenWhatCameBeforeAndLosesNothingAfter() {
        sensor.send(READING, "before");
        Sent before = home.last();

        Peer guest = home.enter("guest", GUEST).listening("events/+");
        sensor.send(READING, "after");
        home.inject(before);

        assertThat(guest.texts()).containsExactly("after");
        assertThat(guest.reasons()).containsExactly(Reason.BEFORE_JOIN);
    }

    @Test
    void aBlockedWriterIsRefusedByReadersEvenForQueuedMessages() {
        sensor.send(READING, "first");
        home.peers.remove(phone);
        sensor.send(READING, "queued");
        home.peers.add(phone);

        home.level("sensor", BLOCKED);
        home.inject(home.last());

        assertThat(phone.texts()).containsExactly("first");
        assertThat(phone.reasons()).containsExactly(Reason.REVOKED);
        assertThat(sensor.send(READING, "more")).isEqualTo(Reason.DENIED);
        assertThat(home.wire).hasSize(2);
    }

    @Test
    void deletingAChannelRevokesItsKeys() {
        assertRevokesTheSensorsKeys(site -> site.deleteChannel("state"));
    }

    @Test
    void replacingCredentialsRevokesKeysAndKillsTheLink() {
        assertRevokesTheSensorsKeys(site -> site.credentials().issue("sensor"));
        assertThat(home.restart(sensor).send(READING, "with the old credentials"))
                .isEqualTo(Reason.UNREACHABLE);
    }

    @Test
    void deletingADeviceRevokesItsKeys() {
        assertRevokesTheSensorsKeys(site -> site.deleteDevice("sensor"));
    }

    @Test
    void replacingAReadersCredentialsRetiresWhatItHolds() {
        sensor.send(READING, "before");

        home.issueCredentials("phone");
        sensor.send(READING, "after");

        assertThat(phone.texts()).containsExactly("before");
        assertThat(home.eventCodes(Event.Type.RETIREMENT)).containsExactly("READER_LEFT");
    }

    @Test
    void aRestartedLockCannotBeReplayedTo() {
        Peer lock = home.enter("lock", BASIC).listening("commands/lock");
        phone.send("commands/lock", "open");
        Sent command = home.last();

        Peer restarted = home.restart(lock).listening("commands/lock");
        home.inject(command);
        phone.send("commands/lock", "close");

        assertThat(lock.texts()).containsExactly("open");
        assertThat(restarted.texts()).containsExactly("close");
        assertThat(restarted.reasons()).containsExactly(Reason.BEFORE_JOIN);
    }

    @Test
    void commandsCannotBeReorderedOrKeptForLater() {
        Peer lock = home.enter("lock", BASIC).listening("commands/lock");
        home.peers.remove(lock);
        phone.send("commands/lock", "open");
        phone.send("commands/lock", "close");
        phone.send("commands/lock", "open again");
        home.peers.add(lock);

        home.inject(home.wire.get(1));
        home.inject(home.wire.get(0));
        home.pass(90_000);
        home.inject(home.wire.get(2));

        assertThat(lock.texts()).containsExactly("close");
        assertThat(lock.reasons()).containsExactly(Reason.TOO_OLD, Reason.UNKNOWN_KEY);
    }

    @Test
    void eachAddressedReaderHasItsOwnKey() {
        Peer lock = home.enter("lock", BASIC).listening("commands/#");
        Peer oven = home.enter("oven", ADMIN).listening("commands/#");

        sensor.send("commands/lock", "open");
        sensor.send("commands/oven", "heat");

        assertThat(lock.texts()).containsExactly("open");
        assertThat(oven.texts()).containsExactly("heat");
        assertThat(oven.reasons()).containsExactly(Reason.DENIED);
    }

    @Test
    void aWriterCannotUseAnothersSegmentOrAnUnknownTopic() {
        assertThat(phone.send(READING, "forged")).isEqualTo(Reason.DENIED);
        assertThat(phone.send("nowhere", "lost")).isEqualTo(Reason.NO_CHANNEL);
        assertThat(phone.retain("events/phone", "kept")).isEqualTo(Reason.NOT_RETAINABLE);
        assertThat(home.wire).isEmpty();
    }

    @Test
    void aRetainedValueOutlivesItsKeysRetirementButNotItsDestruction() {
        sensor.retain("state/sensor", "21.5");
        home.pass(Duration.ofHours(25).toMillis());

        Peer later = home.enter("later", GUEST).listening("state/+");
        home.inject(home.last());
        home.inject(home.last());
        home.pass(Duration.ofDays(365).toMillis());
        home.inject(home.last());

        assertThat(home.eventCodes(Event.Type.RETIREMENT)).containsExactly("AGE");
        assertThat(later.texts()).containsExactly("21.5", "21.5");
        assertThat(later.lastMessage().retained()).isTrue();
        assertThat(later.reasons()).containsExactly(Reason.UNKNOWN_KEY);
    }

    @Test
    void loweringAChannelsLevelDoesNotOpenWhatWasSealedAboveIt() {
        home.channel("state", "state/{writer}", "state", "'read': 'BASIC'");
        sensor.retain("state/sensor", "for residents");
        Peer guest = home.enter("guest", GUEST).listening("#");

        home.channel("state", "state/{writer}", "state", "'read': 'GUEST'");
        home.inject(home.last());
        sensor.retain("state/sensor", "for all");

        assertThat(guest.texts()).containsExactly("for all");
        assertThat(guest.reasons()).containsExactly(Reason.DENIED);
    }

    @Test
    void aSubscriptionMadeBeforeEntryStartsByItself() {
        sensor.send(READING, "before");
        Peer early = home.enter("early", BLOCKED).listening("events/+");

        home.level("early", GUEST);
        sensor.send(READING, "welcome");

        assertThat(early.reasons()).containsExactly(Reason.DENIED);
        assertThat(early.texts()).containsExactly("welcome");
    }

    @Test
    void aLostExitEndsWithItsTimeToLiveEvenIfTheGatewaysClockIsSetBack() {
        Peer guest = home.enter("guest", BLOCKED).listening("events/+");
        home.change(site -> site.levels().put("home", Subject.device("guest"), GUEST, 600L));
        sensor.send(READING, "during");

        home.gatewayClockError = -3_600_000;
        home.restartGateway();
        home.pass(0);
        home.pass(601_000);
        sensor.send(READING, "after");

        assertThat(guest.texts()).containsExactly("during");
        assertThat(phone.texts()).containsExactly("during", "after");
    }

    @Test
    void devicesNeedNotAgreeOnTheDate() {
        sensor.clockError = -home.now;
        phone.clockError = Duration.ofDays(90).toMillis();

        sensor.send(READING, "one");
        home.pass(Duration.ofHours(2).toMillis());
        sensor.send(READING, "two");

        assertThat(phone.texts()).containsExactly("one", "two");
    }

    @Test
    void rekeySecondsSparesABusyPlaceAKeyForEachVisitor() {
        home.channel("events", "events/{writer}", "events", "'rekeySeconds': 30");
        Peer guest = home.enter("guest", GUEST).listening("events/+");
        sensor.send(READING, "one");

        home.level("guest", BLOCKED);
        sensor.send(READING, "two");
        home.pass(30_000);
        sensor.send(READING, "three");

        assertThat(home.wire).extracting(Sent::keyId).containsExactly(1L, 1L, 2L);
        assertThat(guest.texts()).doesNotContain("three");
    }

    @Test
    void withheldHintsDelayARevocationByOneLeaseAtMost() {
        Peer guest = home.enter("guest", GUEST).listening("events/+");
        sensor.send(READING, "one");

        home.hintsFlow = false;
        home.level("guest", BLOCKED);
        home.pass(3_600_000);
        sensor.send(READING, "two");

        assertThat(home.wire).extracting(Sent::keyId).doesNotHaveDuplicates();
        assertThat(guest.texts()).containsExactly("one");
    }

    @Test
    void aDeviceOverItsLimitsIsSlowedAndLosesItsOldestKey() {
        Simulation small = new Simulation(new MemoryStore(), new DeviceLimits(1, 2, 2));
        small.channel("commands", "commands/{reader}", "commands", "");
        Peer hub = small.enter("hub", BASIC);

        String[] readers = {"a", "b", "c"};
        for (String reader : readers) {
            small.enter(reader, BASIC);
        }

        for (String reader : readers) {
            assertThat(hub.send("commands/" + reader, "go")).isNull();
        }

        assertThat(small.eventCodes(Event.Type.REFUSAL)).isNotEmpty().containsOnly("BUSY");
        assertThat(small.events)
                .filteredOn(event -> event.code().equals("TOO_MANY_KEYS"))
                .extracting(Event::keyId)
                .containsExactly(1L);
    }

    @Test
    void aTestOfTheLinkIsNoRefusalInTheAuditTrail() {
        sensor.listening("prisec/none");

        assertThat(sensor.reasons()).containsExactly(Reason.NO_CHANNEL);
        assertThat(home.eventCodes(Event.Type.REFUSAL)).isEmpty();
    }

    private void assertRevokesTheSensorsKeys(Consumer<Site> change) {
        sensor.retain("state/sensor", "value");

        home.change(change);
        home.inject(home.last());

        assertThat(phone.texts()).containsExactly("value");
        assertThat(phone.reasons()).containsExactly(Reason.REVOKED);
    }
}
