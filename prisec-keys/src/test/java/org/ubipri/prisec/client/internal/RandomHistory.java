package org.ubipri.prisec.client.internal;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.client.internal.Simulation.Sent;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.WireWriter;

/** One seeded run of entries, exits, deletions, changes, restarts, losses, floods, replays and forgeries, held against the {@link Oracle}. */
final class RandomHistory {
    private static final List<String> DEVICES = List.of("a", "b", "c", "d");
    private static final List<AccessLevel> LEVELS = List.of(AccessLevel.values());
    private static final String USER = "user";

    /** One device's frames leave room for all tags, for a signature, for one reader's tag, or for the gateway's alone. */
    private static final List<Integer> FRAME_BYTES = List.of(1024, 116, 80, 64);

    private final Random random;
    private final RestorableStore store = new RestorableStore();
    private final Simulation home;
    private final Oracle oracle;
    private final Deliveries deliveries;
    private final ObservedLink link;
    private final HostileBroker broker;
    private final DishonestReaders cheats;
    private final int frameBytes;
    private final List<byte[]> answered = new ArrayList<>();
    private int enrolled;
    private int requestsChecked;
    private int wireChecked;

    RandomHistory(long seed, Sabotage sabotage) {
        random = new Random(seed);
        frameBytes = FRAME_BYTES.get((int) (seed % FRAME_BYTES.size()));
        home = new Simulation(sabotage.applyTo(store), DeviceLimits.DEFAULT);
        oracle = new Oracle(() -> home.now);
        deliveries = new Deliveries(oracle);
        link = new ObservedLink(home, oracle, sabotage);
        broker = new HostileBroker(random, home, oracle, link);
        cheats = new DishonestReaders(random, home, oracle, deliveries, link);
        home.options = home.options.withTimeout(Duration.ofSeconds(10));
        home.onTick = oracle::noteTime;
        home.answers = link::answer;
        home.onAnswer = (request, answer) -> {
            answered.add(request);
            broker.record(answer);
        };
        home.onFlushed = this::checkTraffic;
        for (String device : DEVICES) {
            enrol(device, device.compareTo("c") < 0 ? USER : "nobody");
        }
        ChannelShape.ALL.forEach(this::changeChannel);
    }

    Set<Milestone> run(int steps) {
        for (int step = 0; step < steps; step++) {
            int dice = random.nextInt(100);
            if (dice < 40) {
                Peer writer = pick(home.peers);
                publish(writer, anyTopicOf(writer));
            } else if (dice < 58) {
                replay();
            } else if (dice < 70) {
                broker.anyMessage().ifPresent(this::cheat);
            } else if (dice < 82) {
                changeAccess();
            } else {
                disturb();
            }
        }
        broker.relent();
        assertThat(home.peers).as("no message waits for ever").noneMatch(Peer::isWaiting);
        return oracle.reached;
    }

    private void enrol(String device, String owner) {
        oracle.owners.put(device, owner);
        oracle.enrolments.put(device, new Oracle.Enrolment(device, ++enrolled));
        String profile = "{'base': 'redmi-note-3', 'maxFrameBytes': " + (device.equals("a") ? frameBytes : 1024) + "}";
        home.device(device, "{'profile': " + profile + ", 'owner': '" + owner + "'}");
        replaceCredentials(device);
        setLevel(device, AccessLevel.ADVANCED);
    }

    /** The oracle's lists keep the old enrolment, which admits nobody from now on. */
    private void giveIdToAnother(String device) {
        home.peers.removeIf(peer -> peer.device().equals(device));
        oracle.stays.remove(device);
        oracle.credentials.remove(device);
        oracle.noteWhoLeft();
        home.change(site -> site.deleteDevice(device));
        enrol(device, random.nextBoolean() ? USER : "nobody");
    }

    private void changeAccess() {
        String subject = random.nextInt(4) == 0 ? USER : pick(DEVICES);
        switch (random.nextInt(13)) {
            case 0, 5 -> replaceCredentials(pick(DEVICES));
            case 1, 2, 6 -> changeChannel(pick(ChannelShape.ALL));
            case 3 -> {
                oracle.stays.remove(subject);
                oracle.noteWhoLeft();
                home.change(site -> site.levels().delete("home", subjectNamed(subject)));
            }
            case 4 -> giveIdToAnother(pick(DEVICES));
            default -> setLevel(subject, random.nextBoolean() ? pick(LEVELS) : AccessLevel.ADVANCED);
        }
    }

    private void disturb() {
        switch (random.nextInt(17)) {
            case 0 -> home.restartGateway();
            case 1, 2, 3 -> home.pass(random.nextInt(random.nextInt(4) == 0 ? 70_000 : 20_000));
            case 4, 5, 6 -> {
                if (broker.isDisrupting()) {
                    broker.relent();
                } else if (random.nextBoolean()) {
                    broker.disrupt();
                }
            }
            case 7 -> pick(home.peers).battery = random.nextBoolean() ? 10 : 90;
            case 8 -> floodWithMadeUpKeys();
            case 9 -> home.wallClockError = (random.nextInt(7) - 3) * 3_600_000L;
            case 10 -> restoreTheStore();
            case 11, 12, 13 -> holdUp(pick(home.peers));
            default -> {
                restart(pick(home.peers));
                broker.anyMessage().ifPresent(sent -> broker.replayTopic(sent.topic()));
            }
        }
        home.settle();
    }

    private Peer restart(Peer peer) {
        return deliveries.watch(home.restart(peer)).listening("#");
    }

    /** A reader that starts afterwards asks for the keys of the values that the broker retains. */
    private void restoreTheStore() {
        store.restore(random, home.now);
        oracle.keys.values().forEach(key -> key.restored = true);
        home.restartGateway();
        home.settle();
        restart(pick(home.peers));
        broker.replayTopic(ChannelShape.STATE.topic(pick(DEVICES)));
    }

    /** The client that is held up has just started, and so has to ask for the key. */
    private void holdUp(Peer peer) {
        if (broker.isDisrupting()) {
            return;
        }
        Peer started = restart(peer);
        Peer other = pick(home.peers);
        Runnable command = () -> publish(other, ChannelShape.COMMANDS.topic(started.device()));
        switch (random.nextInt(4)) {
            case 0 -> broker.delayKeys(command);
            case 2 -> broker.withhold(command);
            case 1 -> broker.stall(false, () -> publish(started, anyTopicOf(started)));
            default -> broker.stall(true, () -> publish(other, ChannelShape.EVENTS.topic(other.device())));
        }
    }

    private void floodWithMadeUpKeys() {
        for (int n = random.nextInt(20) == 0 ? 1200 : 3; n > 0; n--) {
            byte[] frame = new WireWriter()
                    .u8(0xB0)
                    .var(1L << 20 | random.nextInt(1 << 20))
                    .var(0)
                    .toBytes();
            home.broadcast(new Sent("events/a", Arrays.copyOf(frame, 32)));
        }
    }

    private void setLevel(String subject, AccessLevel level) {
        Long ttl = random.nextInt(4) == 0 ? Long.valueOf(5 + random.nextInt(30)) : null;
        oracle.setLevel(subject, level, ttl);
        oracle.noteWhoLeft();
        home.change(site -> site.levels().put("home", subjectNamed(subject), level, ttl));
    }

    private void changeChannel(ChannelShape channel) {
        if (oracle.channels.containsKey(channel) && random.nextInt(8) == 0) {
            oracle.channels.remove(channel);
            oracle.noteWhoLeft();
            home.change(site -> site.deleteChannel(channel.id()));
            return;
        }
        List<String> listed = random.nextInt(3) == 0 ? DEVICES.subList(random.nextInt(3), 4) : null;
        Oracle.Rule rule = new Oracle.Rule(
                pick(LEVELS.subList(1, 4)),
                pick(LEVELS.subList(1, 4)),
                listed == null
                        ? null
                        : listed.stream().map(oracle.enrolments::get).collect(toSet()),
                random.nextInt(5) > 0);
        String readers = listed == null ? "" : ", 'readers': ['" + String.join("', '", listed) + "']";
        oracle.channels.put(channel, rule);
        oracle.noteWhoLeft();
        home.channel(
                channel.id(),
                channel.pattern(),
                channel.kind,
                "'leaseSeconds': %d, 'write': '%s', 'read': '%s', 'proveWriter': %b%s"
                        .formatted(channel.leaseSeconds(), rule.write(), rule.read(), rule.proveWriter(), readers));
    }

    private void replaceCredentials(String device) {
        home.peers.removeIf(peer -> peer.device().equals(device));
        home.change(site -> {
            home.secrets.put(device, site.credentials().issue(device));
            oracle.credentials.put(device, home.secrets.get(device));
            oracle.noteWhoLeft();
        });
        link.add(home.secrets.get(device));
        deliveries.watch(home.start(device)).listening("#");
    }

    private String anyTopicOf(Peer writer) {
        ChannelShape channel = pick(ChannelShape.ALL);
        return channel.topic(channel.addressed ? pick(DEVICES) : writer.device());
    }

    private void publish(Peer writer, String topic) {
        ChannelShape channel = ChannelShape.of(topic);
        MessageType type = channel.isState() ? MessageType.RETAINED : MessageType.LIVE;
        if (channel.isState() && random.nextInt(4) == 0) {
            type = MessageType.WILL;
        }
        boolean entitled = oracle.mayWrite(writer.secrets, topic);
        List<Peer> audience = new ArrayList<>(home.peers);
        audience.removeIf(peer -> !oracle.mayRead(peer.secrets, topic));
        long began = home.now;

        OutgoingMessage message = writer.enqueue(topic, Simulation.bytes("a text"), type);
        if (type == MessageType.WILL) {
            message.outcome.whenDone(() -> keepWill(new Sent(topic, message.outcome.get())), failure -> {});
        }
        home.settle();

        // A stay may have run out meanwhile, so only rights that held throughout count.
        if (!broker.isDisrupting() && entitled && oracle.mayWrite(writer.secrets, topic)) {
            assertThat(writer.outcome(message))
                    .as("an entitled writer can publish")
                    .isNull();
            if (type != MessageType.WILL) {
                checkArrival(message.outcome.get(), audience, began);
            }
        }
    }

    /** The broker can send a will whenever it likes, and so has it among the messages that it replays. */
    private void keepWill(Sent will) {
        home.wire.add(will);
        if (random.nextBoolean()) {
            home.broadcast(will);
        }
    }

    private void checkArrival(byte[] frame, List<Peer> audience, long began) {
        Sent sent = home.wire.stream()
                .filter(each -> Arrays.equals(each.frame(), frame))
                .findFirst()
                .orElseThrow();
        KnownKey key = oracle.keys.get(sent.keyId());
        audience.removeIf(peer -> !oracle.mayRead(peer.secrets, sent.topic()));
        if (key.shape == ChannelShape.COMMANDS) {
            // One that has asked for the key behind its own client's back counts as restarted.
            audience.removeIf(peer -> DishonestReaders.DEVICES.contains(peer.device()));
        }
        if (key.isPlain() && key.forgedUnder) {
            // Nothing keeps a reader of a plain channel from using up the writer's counters.
            return;
        }
        assertThat(audience)
                .as("entitled readers get the message on %s", sent.topic())
                .allMatch(peer -> deliveries.hasAccepted(peer, sent));
        if (!audience.isEmpty() && !key.isPlain() && home.now - began > Deliveries.TOLERANCE_MILLIS) {
            oracle.reached.add(Milestone.OPENED_AFTER_A_STALL);
        }
    }

    /** The true writer follows at once, and must not have been shut out. */
    private void cheat(Sent model) {
        KnownKey key = oracle.keys.get(model.keyId());
        int dice = random.nextInt(4);
        if (dice == 0) {
            cheats.askWithFewerAbilities(model);
        } else if (dice == 1 && key.shape == ChannelShape.SETTINGS) {
            cheats.postdate(model.topic());
        } else {
            unchecked(() -> cheats.forge(model));
        }
        home.peers.stream()
                .filter(peer -> peer.secrets.equals(key.writer))
                .findFirst()
                .ifPresent(writer -> publish(writer, model.topic()));
    }

    private void replay() {
        switch (random.nextInt(4)) {
            case 0 -> replayRequest(pick(answered));
            case 1 -> broker.anyMessage().ifPresent(sent -> broker.replayTopic(sent.topic()));
            default -> broker.replay();
        }
    }

    private void replayRequest(byte[] request) {
        List<Object> before = state();
        home.service.answer(request);
        assertThat(state()).as("a replayed request changes nothing").isEqualTo(before);
    }

    private List<Object> state() {
        return home.service.administer("test", site -> {
            Store.Transaction records = site.records();
            List<Object> state = new ArrayList<>();
            DEVICES.forEach(device -> state.add(records.linkOf(device)));
            for (ChannelShape channel : ChannelShape.ALL) {
                DEVICES.forEach(device -> state.add(records.readership(channel.id(), device)));
                for (Key key : records.unrevokedKeysOn(channel.id())) {
                    state.add(List.of(key, records.holdersOf(key.id()), records.slotOwners(key.id())));
                }
            }
            return state;
        });
    }

    private void checkTraffic() {
        unchecked(() -> {
            for (; requestsChecked < home.requests.size(); requestsChecked++) {
                oracle.checkRequestIsNew(home.requests.get(requestsChecked));
            }
            for (; wireChecked < home.wire.size(); wireChecked++) {
                oracle.checkSealing(home.wire.get(wireChecked));
                deliveries.noteSealing(home.wire.get(wireChecked));
            }
        });
        home.peers.forEach(deliveries::check);
    }

    private static Subject subjectNamed(String name) {
        return name.equals(USER) ? Subject.user(name) : Subject.device(name);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private interface Check {
        void run() throws BadFrameException;
    }

    private static void unchecked(Check check) {
        try {
            check.run();
        } catch (BadFrameException e) {
            throw new AssertionError("a client or the service made a frame that cannot be read", e);
        }
    }
}
