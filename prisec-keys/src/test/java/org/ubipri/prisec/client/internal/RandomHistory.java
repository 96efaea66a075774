package org.ubipri.prisec.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.client.internal.Simulation.Sent;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.WireWriter;

/** One seeded run of entries, exits, deletions, changes, restarts, losses, floods and replays, held against the {@link Oracle}. */
final class RandomHistory {
    private static final List<String> DEVICES = List.of("a", "b", "c", "d");
    private static final List<String> CHANNELS = List.of("events", "state", "commands");
    private static final List<AccessLevel> LEVELS = List.of(AccessLevel.values());
    private static final String USER = "user";

    int opened;

    private final Random random;
    private final Simulation home;
    private final Oracle oracle;
    private final Map<String, Sent> sentByText = new HashMap<>();
    private final Set<List<Object>> deliveries = new HashSet<>();
    private final List<Runnable> replays = new ArrayList<>();
    private final List<byte[]> answered = new ArrayList<>();
    private final Map<Peer, Integer> accountedFor = new HashMap<>();
    private int enrolled;
    private boolean stormy;
    private boolean losing;
    private String textOnItsWay;
    private int requestsChecked;
    private int wireChecked;

    RandomHistory(long seed, Store store) {
        random = new Random(seed);
        home = new Simulation(store, DeviceLimits.DEFAULT);
        oracle = new Oracle(() -> home.now);
        home.losesLinkFrame = () -> losing && random.nextInt(3) == 0;
        home.onTick = oracle::noteWhoLeft;
        home.onAnswer = (request, answer) -> unchecked(() -> {
            oracle.checkAnswer(oracle.credentials.get(answer.device()), request, answer.reply());
            answered.add(request);
            replays.add(() -> home.down(answer.device(), answer.reply()));
        });
        home.onFlushed = this::checkTraffic;
        for (String device : DEVICES) {
            enrol(device, device.compareTo("c") < 0 ? USER : "nobody");
        }
        CHANNELS.forEach(this::changeChannel);
    }

    void run(int steps) {
        for (int step = 0; step < steps; step++) {
            int dice = random.nextInt(100);
            if (dice < 45) {
                publish(pick(home.peers), "text " + step);
            } else if (dice < 65) {
                replay();
            } else if (dice < 80) {
                changeAccess();
            } else {
                disturb();
            }
        }
        calmDown();
        assertThat(home.peers).as("no message waits for ever").noneMatch(Peer::isWaiting);
    }

    private void enrol(String device, String owner) {
        oracle.owners.put(device, owner);
        oracle.enrolments.put(device, new Oracle.Enrolment(device, ++enrolled));
        home.device(device, "{'profile': 'redmi-note-3', 'owner': '" + owner + "'}");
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
        switch (random.nextInt(11)) {
            case 0 -> replaceCredentials(pick(DEVICES));
            case 1, 2 -> changeChannel(pick(CHANNELS));
            case 3 -> {
                oracle.stays.remove(subject);
                oracle.noteWhoLeft();
                home.change(site -> site.levels().delete("home", subjectNamed(subject)));
            }
            case 4 -> giveIdToAnother(pick(DEVICES));
            default -> setLevel(subject, pick(LEVELS));
        }
    }

    private void disturb() {
        switch (random.nextInt(9)) {
            case 0 -> home.restartGateway();
            case 1, 2 -> home.pass(random.nextInt(20_000));
            case 3, 4 -> {
                if (stormy) {
                    calmDown();
                } else {
                    stormy = random.nextBoolean();
                    losing = stormy;
                }
            }
            case 5 -> pick(home.peers).battery = random.nextBoolean() ? 10 : 90;
            case 6 -> floodWithMadeUpKeys();
            default -> home.restart(pick(home.peers)).listening("#");
        }
        home.settle();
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

    /** Waits until every lease and remembered refusal from the storm is over. */
    private void calmDown() {
        losing = false;
        for (int step = 0; step < 3; step++) {
            home.settle();
            home.pass(Oracle.LEASE_MILLIS / 2);
        }
        home.settle();
        stormy = false;
    }

    private void setLevel(String subject, AccessLevel level) {
        Long ttl = random.nextInt(4) == 0 ? Long.valueOf(5 + random.nextInt(30)) : null;
        oracle.setLevel(subject, level, ttl);
        oracle.noteWhoLeft();
        home.change(site -> site.levels().put("home", subjectNamed(subject), level, ttl));
    }

    private void changeChannel(String name) {
        if (oracle.channels.containsKey(name) && random.nextInt(5) == 0) {
            oracle.channels.remove(name);
            oracle.noteWhoLeft();
            home.change(site -> site.deleteChannel(name));
            return;
        }
        List<String> listed = random.nextInt(3) == 0 ? DEVICES.subList(random.nextInt(3), 4) : null;
        Oracle.Rule rule = new Oracle.Rule(
                pick(LEVELS.subList(1, 4)),
                pick(LEVELS.subList(1, 4)),
                listed == null
                        ? null
                        : listed.stream().map(oracle.enrolments::get).collect(toSet()));
        String readers = listed == null ? "" : ", 'readers': ['" + String.join("', '", listed) + "']";
        oracle.channels.put(name, rule);
        oracle.noteWhoLeft();
        String topic = name + (Oracle.isCommand(name) ? "/{reader}" : "/{writer}");
        home.channel(
                name,
                topic,
                name,
                "'leaseSeconds': 60, 'write': '" + rule.write() + "', 'read': '" + rule.read() + "'" + readers);
    }

    private void replaceCredentials(String device) {
        home.peers.removeIf(peer -> peer.device().equals(device));
        home.change(site -> {
            home.secrets.put(device, site.issueCredentials(device));
            oracle.credentials.put(device, home.secrets.get(device));
            oracle.noteWhoLeft();
        });
        home.start(device).listening("#");
    }

    private void publish(Peer writer, String text) {
        String channel = pick(CHANNELS);
        String topic = channel + "/" + (Oracle.isCommand(channel) ? pick(DEVICES) : writer.device());
        boolean entitled = oracle.mayWrite(writer.secrets, topic);
        List<Peer> audience = new ArrayList<>(home.peers);
        audience.removeIf(peer -> !oracle.mayRead(peer.secrets, topic));

        textOnItsWay = text;
        Reason failure = channel.equals("state") ? writer.retain(topic, text) : writer.send(topic, text);

        // A stay may have run out meanwhile, so only rights that held throughout count.
        if (!stormy && entitled && oracle.mayWrite(writer.secrets, topic)) {
            assertThat(failure).as("an entitled writer can publish").isNull();
            audience.removeIf(peer -> !oracle.mayRead(peer.secrets, topic));
            assertThat(audience)
                    .as("entitled readers get the message")
                    .allMatch(peer -> deliveries.contains(List.of(peer, text)));
        }
    }

    private void replay() {
        if (random.nextInt(3) == 0) {
            replayRequest(pick(answered));
        } else if (stormy && !replays.isEmpty() && random.nextBoolean()) {
            pick(replays).run();
            home.settle();
        } else if (!home.wire.isEmpty()) {
            home.inject(pick(home.wire.subList(Math.max(0, home.wire.size() - 8), home.wire.size())));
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
            for (String channel : CHANNELS) {
                DEVICES.forEach(device -> state.add(records.readership(channel, device)));
                records.unrevokedKeysOn(channel).forEach(key -> state.add(List.of(key, records.holdersOf(key.id()))));
            }
            return state;
        });
    }

    private void checkTraffic() {
        long lag = stormy ? Oracle.LEASE_MILLIS : 0;
        unchecked(() -> {
            for (; requestsChecked < home.requests.size(); requestsChecked++) {
                oracle.checkRequestIsNew(home.requests.get(requestsChecked));
            }
            for (; wireChecked < home.wire.size(); wireChecked++) {
                oracle.checkSealing(home.wire.get(wireChecked), lag);
                sentByText.put(textOnItsWay, home.wire.get(wireChecked));
            }
        });
        for (Peer peer : home.peers) {
            peer.messages.forEach(message -> checkDelivery(peer, message, lag));
            peer.rejections.removeIf(Rejection::isOfSubscription);
            assertThat(peer.reasons())
                    .as("a passing condition discards no message")
                    .doesNotContain(Reason.BUSY, Reason.UNREACHABLE);
            assertThat(accountedFor.merge(peer, peer.messages.size() + peer.rejections.size(), Integer::sum))
                    .as("each message is delivered or reported")
                    .isEqualTo(peer.acknowledged);
            peer.messages.clear();
            peer.rejections.clear();
        }
    }

    private void checkDelivery(Peer reader, Message message, long lag) {
        String text = new String(message.payload(), UTF_8);
        assertThat(sentByText.get(text).topic()).isEqualTo(message.topic());
        oracle.checkOpening(sentByText.get(text), lag);
        boolean firstInThisRun = deliveries.add(List.of(reader, text));
        boolean firstEver = deliveries.add(List.of(reader.device(), text));
        assertThat(firstInThisRun || message.retained())
                .as("a message is opened once in a run")
                .isTrue();
        assertThat(firstEver || !Oracle.isCommand(message.topic()))
                .as("a command is obeyed once")
                .isTrue();
        opened++;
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
