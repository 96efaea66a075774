package org.ubipri.prisec.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.link.Clocks;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Declaration;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.FreshKey;
import org.ubipri.prisec.spi.protocol.LinkCipher;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Fields;

/** The real key service and real sessions on one thread, with a clock to turn and a broker that checks nothing. */
final class Simulation {
    record Sent(String topic, byte[] frame) {
        long keyId() {
            try {
                return Envelope.parse(frame).keyId();
            } catch (BadFrameException e) {
                throw new AssertionError("the broker saw something that is not an envelope", e);
            }
        }
    }

    final List<Sent> wire = new ArrayList<>();
    final List<byte[]> requests = new ArrayList<>();
    final List<Event> events = new ArrayList<>();
    final List<Peer> peers = new ArrayList<>();
    final Map<String, DeviceSecrets> secrets = new HashMap<>();
    final Deque<Runnable> network = new ArrayDeque<>();

    KeyService service;
    long now = 1_000_000;
    long gatewayClockError;
    long wallClockError;
    ClientOptions options = ClientOptions.defaults();

    /** What new clients declare in place of this JVM's implementation, if it is set. */
    Declaration declares;

    boolean gatewayUp = true;
    boolean hintsFlow = true;
    boolean sweeps = true;
    BooleanSupplier losesLinkFrame = () -> false;
    BooleanSupplier losesMessage = () -> false;

    /** For how many milliseconds the next link frame is held back, on its way to the gateway or from it. */
    LongSupplier upDelay = () -> 0;

    LongSupplier downDelay = () -> 0;

    /** If set, FRESH is taken off each request and put on its reply again, so that this can read them. */
    BiConsumer<byte[], LinkService.Answer> onAnswer;

    /** Answers the requests that {@link #onAnswer} reads. */
    Function<byte[], Optional<LinkService.Answer>> answers = request -> service.answer(request);

    Runnable onTick = () -> {};
    Runnable onFlushed = () -> {};

    private final Map<Long, LinkCipher> linksByNumber = new HashMap<>();
    private final TreeMap<Long, List<Runnable>> delayed = new TreeMap<>();
    private final Store store;
    private final DeviceLimits limits;

    Simulation() {
        this(new MemoryStore(), DeviceLimits.DEFAULT);
    }

    Simulation(Store store, DeviceLimits limits) {
        this.store = store;
        this.limits = limits;
        restartGateway();
        change(site -> site.putEnvironment(new Environment("home", EnvironmentType.PRIVATE)));
    }

    void restartGateway() {
        LongSupplier clock = () -> now + gatewayClockError;
        service = new KeyService(store, limits, new Clocks(clock, clock, () -> clock.getAsLong() + wallClockError));
        service.watch(new LinkService.Watcher() {
            @Override
            public void hint(String device, byte[] frame) {
                if (hintsFlow) {
                    down(device, frame);
                }
            }

            @Override
            public void happened(Event event) {
                events.add(event);
            }
        });
    }

    void change(Consumer<Site> work) {
        service.administer("test", site -> {
            work.accept(site);
            return site;
        });
        settle();
    }

    /** {@code more} is further JSON members, with single quotes for double. */
    void channel(String id, String topic, String kind, String more) {
        Map<String, Object> document = new HashMap<>(
                Map.of("environment", "home", "topic", topic, "kind", kind, "write", "GUEST", "read", "GUEST"));
        Fields extra = json("{" + more + "}");
        extra.names().forEach(name -> document.put(name, extra.value(name, value -> value)));
        change(site -> site.putChannel(Channel.read(id, Fields.of(document))));
    }

    void device(String id, String description) {
        change(site -> site.putDevice(Device.read(id, json(description))));
    }

    void issueCredentials(String id) {
        change(site -> secrets.put(id, site.credentials().issue(id)));
    }

    void level(String device, AccessLevel level) {
        change(site -> site.levels().put("home", Subject.device(device), level, null));
    }

    Peer enter(String id, AccessLevel level) {
        return enter(id, level, "{'profile': 'redmi-note-3'}");
    }

    Peer enter(String id, AccessLevel level, String description) {
        device(id, description);
        issueCredentials(id);
        level(id, level);
        return start(id);
    }

    /** A new process with the device's current credentials. */
    Peer start(String id) {
        Peer peer = new Peer(this, secrets.get(id));
        peer.declares = declares;
        linksByNumber.put(peer.secrets.number(), peer.secrets.linkCipher());
        peers.add(peer);
        return peer;
    }

    Peer restart(Peer peer) {
        peers.remove(peer);
        return start(peer.device());
    }

    Sent last() {
        return wire.get(wire.size() - 1);
    }

    List<String> eventCodes(Event.Type type) {
        return events.stream()
                .filter(event -> event.type() == type)
                .map(Event::code)
                .toList();
    }

    void up(byte[] request) {
        carry(upDelay.getAsLong(), () -> {
            if (gatewayUp && !losesLinkFrame.getAsBoolean()) {
                if (onAnswer == null) {
                    service.answer(request).ifPresent(answer -> down(answer.device(), answer.reply()));
                } else {
                    answerOpenly(request);
                }
            }
        });
    }

    private void answerOpenly(byte[] frame) {
        try {
            RequestHeader header = RequestHeader.parse(frame);
            LinkCipher link = linksByNumber.get(header.deviceNumber());
            LinkRequest request = LinkRequest.parse(link.openRequest(header, frame));
            byte[] open = request instanceof LinkRequest.Fresh fresh
                    ? link.sealRequest(header, fresh.request().encode())
                    : frame;
            LinkService.Answer answer = answers.apply(open).orElse(null);
            if (answer != null) {
                onAnswer.accept(open, answer);
                byte[] body = link.openReply(header, answer.reply());
                // A client also takes a refusal that is not sealed to its key, which spares it and this an X25519.
                down(
                        answer.device(),
                        request instanceof LinkRequest.Fresh fresh && body[0] == 0
                                ? link.sealReply(
                                        header,
                                        FreshKey.seal(fresh, header, body).encode())
                                : answer.reply());
            }
        } catch (BadFrameException e) {
            throw new AssertionError("a client or the service made a frame that cannot be read", e);
        }
    }

    void down(String device, byte[] frame) {
        for (Peer peer : peers) {
            if (peer.device().equals(device) && !losesLinkFrame.getAsBoolean()) {
                carry(downDelay.getAsLong(), () -> peer.onLinkFrame(frame));
            }
        }
    }

    private void carry(long delay, Runnable arrival) {
        if (delay <= 0) {
            network.add(arrival);
        } else {
            delayed.computeIfAbsent(now + delay, any -> new ArrayList<>()).add(arrival);
        }
    }

    void broadcast(Sent sent) {
        for (Peer peer : peers) {
            if (!losesMessage.getAsBoolean()) {
                network.add(() -> peer.onMessage(sent));
            }
        }
    }

    void inject(Sent sent) {
        broadcast(sent);
        settle();
    }

    /** Lets all happen that needs no time to pass. */
    void flush() {
        int rounds = 0;
        do {
            assertThat(rounds++).as("clients and the service fall quiet").isLessThan(5000);
            while (!network.isEmpty()) {
                network.remove().run();
            }
            peers.forEach(Peer::advance);
        } while (!network.isEmpty());
        onFlushed.run();
    }

    /** Lets time pass in small steps while any message waits, for longer than a client's timeout at most. */
    void settle() {
        flush();
        for (int step = 0; step < 2 || (step < 100 && peers.stream().anyMatch(Peer::isWaiting)); step++) {
            pass(100);
        }
    }

    void pass(long millis) {
        long end = now + millis;
        while (!delayed.isEmpty() && delayed.firstKey() <= end) {
            Map.Entry<Long, List<Runnable>> due = delayed.pollFirstEntry();
            network.addAll(due.getValue());
            moveTo(due.getKey());
        }
        moveTo(end);
    }

    private void moveTo(long time) {
        now = time;
        onTick.run();
        if (gatewayUp && sweeps) {
            service.sweep();
        }
        flush();
    }

    static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    static Fields json(String singleQuoted) {
        return Fields.parse(singleQuoted.replace('\'', '"'));
    }
}
