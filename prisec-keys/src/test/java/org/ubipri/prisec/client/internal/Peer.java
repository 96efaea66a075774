package org.ubipri.prisec.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.client.internal.Simulation.Sent;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Declaration;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.transport.Transport;
import org.ubipri.prisec.spi.transport.Transport.Outcome;
import org.ubipri.prisec.spi.transport.TransportListener;

/** One client process in a {@link Simulation}. */
final class Peer implements Transport {
    final DeviceSecrets secrets;
    final ClientSession session;
    final List<Message> messages = new ArrayList<>();
    final List<Rejection> rejections = new ArrayList<>();

    /** Told of each frame once its message has been delivered, rejected or skipped. */
    Consumer<Sent> onHandled = sent -> {};

    /** What the next publications end in, in place of delivery. */
    final Deque<Outcome> scripted = new ArrayDeque<>();

    /** As over CoAP: no hints, one message at a time, and the gateway checks each. */
    boolean bridged;

    /** If set, it takes the place of what the client declares. */
    Declaration declares;

    int battery = -1;
    long clockError;
    int acknowledged;

    private final Simulation simulation;
    private final Set<TopicFilter> subscribed = new HashSet<>();

    Peer(Simulation simulation, DeviceSecrets secrets) {
        this.simulation = simulation;
        this.secrets = secrets;
        ClientOptions options = simulation
                .options
                .withClock(() -> simulation.now + clockError)
                .withBattery(() -> battery)
                .withRejections(rejections::add);
        this.session = new ClientSession(secrets, options, this, simulation.network::add, Runnable::run);
    }

    String device() {
        return secrets.device();
    }

    Peer listening(String filter) {
        session.subscriptions.add(
                new Subscriber(TopicFilter.parse(filter), messages::add, session.subscriptions::remove));
        simulation.settle();
        return this;
    }

    OutgoingMessage enqueue(String topic, byte[] payload, MessageType type) {
        OutgoingMessage message = new OutgoingMessage(topic, payload, type);
        session.readClock();
        session.writer.add(message);
        return message;
    }

    /** Returns why it failed, or null. */
    Reason send(String topic, String text) {
        return outcome(enqueue(topic, Simulation.bytes(text), MessageType.LIVE));
    }

    Reason retain(String topic, String text) {
        return outcome(enqueue(topic, Simulation.bytes(text), MessageType.RETAINED));
    }

    Reason outcome(OutgoingMessage message) {
        simulation.settle();
        if (!message.outcome.isDone()) {
            throw new AssertionError("a publication outlived its timeout");
        }
        try {
            message.outcome.await();
            return null;
        } catch (PrisecException e) {
            return e.reason();
        }
    }

    List<String> texts() {
        return messages.stream()
                .map(message -> new String(message.payload(), UTF_8))
                .toList();
    }

    List<Reason> reasons() {
        return rejections.stream().map(Rejection::reason).toList();
    }

    Message lastMessage() {
        return messages.get(messages.size() - 1);
    }

    boolean isWaiting() {
        return session.writer.isWaiting() || session.reader.isWaiting();
    }

    void advance() {
        session.advance();
    }

    void onLinkFrame(byte[] frame) {
        if (!bridged || frame[0] != (byte) 0xB4) {
            session.readClock();
            session.onLinkFrame(frame);
        }
    }

    void onMessage(Sent sent) {
        if (subscribed.stream().anyMatch(filter -> filter.matches(sent.topic()))) {
            session.reader.add(sent.topic(), sent.frame(), () -> {
                acknowledged++;
                onHandled.accept(sent);
            });
        }
    }

    @Override
    public void connect(TransportListener inbox) {
        throw new UnsupportedOperationException("the simulation calls the session itself");
    }

    @Override
    public boolean bringsHints() {
        return !bridged;
    }

    @Override
    public int sendWindow() {
        return bridged ? 1 : 16;
    }

    @Override
    public void request(byte[] frame) {
        byte[] sent = declares == null ? frame : declaring(frame);
        simulation.requests.add(sent);
        simulation.up(sent);
    }

    private byte[] declaring(byte[] frame) {
        try {
            RequestHeader header = RequestHeader.parse(frame);
            LinkRequest request = LinkRequest.parse(secrets.linkCipher().openRequest(header, frame));
            return secrets.linkCipher().sealRequest(header, declaring(request).encode());
        } catch (BadFrameException e) {
            throw new AssertionError("the client made a frame that cannot be read", e);
        }
    }

    private LinkRequest declaring(LinkRequest request) {
        if (request instanceof LinkRequest.Write write) {
            return new LinkRequest.Write(
                    write.topic(), write.usualBytes(), write.batteryPercent(), write.abilities(), declares);
        } else if (request instanceof LinkRequest.Read read) {
            return new LinkRequest.Read(read.keyId(), read.abilities(), declares);
        } else if (request instanceof LinkRequest.Listen listen) {
            return new LinkRequest.Listen(listen.filter(), listen.abilities(), declares);
        } else if (request instanceof LinkRequest.Fresh fresh) {
            return new LinkRequest.Fresh(fresh.publicKey(), declaring(fresh.request()));
        } else if (request instanceof LinkRequest.Batch batch) {
            return new LinkRequest.Batch(
                    batch.parts().stream().map(this::declaring).toList());
        }
        return request;
    }

    @Override
    public void listen(String filter, byte[] frame) {
        request(frame);
    }

    @Override
    public void subscribe(String filter, Runnable active) {
        subscribed.add(TopicFilter.parse(filter));
        active.run();
    }

    @Override
    public void unsubscribe(String filter) {
        subscribed.remove(TopicFilter.parse(filter));
    }

    @Override
    public void publish(String topic, byte[] envelope, boolean retained, Consumer<Outcome> done) {
        Outcome outcome = scripted.poll();
        if (outcome == null) {
            outcome =
                    bridged && !simulation.service.verifies(topic, envelope) ? Outcome.UNAUTHORIZED : Outcome.DELIVERED;
        }
        if (outcome == Outcome.DELIVERED || outcome == Outcome.LOST) {
            // The worst kind of loss: the message arrived, and only its acknowledgement did not.
            simulation.wire.add(new Sent(topic, envelope));
            simulation.broadcast(simulation.last());
        }
        done.accept(outcome);
    }

    @Override
    public void close() {
        simulation.peers.remove(this);
    }
}
