package org.ubipri.prisec.mqtt.internal;

import java.io.IOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.mqtt.internal.Dialect.Encoded;
import org.ubipri.prisec.mqtt.internal.Dialect.Terms;

/**
 * One MQTT connection, from its CONNECT to its end, with a thread that reads and one that writes. It is never
 * reused, so no acknowledgement or unsent packet can stray onto a later one. Thread-safe.
 */
public final class Connection {
    /**
     * A message from the broker, which sends only so many before it wants them acknowledged.
     *
     * @param stored whether it may be one that the broker had kept from before the subscription
     * @param skipped how many messages the broker seems to have dropped before it; see {@link PacketIds}. The embedded
     *     broker also numbers what it keeps from a device that may not read it
     */
    public record Arrival(
            String topic, byte[] payload, boolean retained, boolean stored, int skipped, Runnable acknowledge) {}

    /** Called in order. While it blocks, nothing else arrives or completes on the connection. */
    @FunctionalInterface
    public interface Receiver {
        void receive(Arrival arrival) throws InterruptedException;

        /**
         * Called before a packet is read into memory, and may wait for room. What it returns runs once the packet has
         * been dealt with.
         */
        default Runnable roomFor(int packetBytes) throws InterruptedException {
            return () -> {};
        }

        /** Whether a message of over 64 KiB is to arrive empty, without being read into memory. */
        default boolean skipsLargePayloads() {
            return false;
        }
    }

    /** Called exactly once: with true if the broker agreed, and false if it refused or the connection ended. */
    @FunctionalInterface
    public interface Completion {
        void completed(boolean agreed);

        /** In place of {@link #completed}, when the broker says that it will not take the packet. */
        default void refused(boolean tooLarge) {
            completed(false);
        }
    }

    /** What a subscription asks for. The last two need {@link #keepsRetainFlags}. */
    public enum Interest {
        USUAL,
        /** At QoS 0, so that nothing waits for an acknowledgement. */
        GLANCE,
        /** Retain flags as the publisher set them, and none of this connection's own messages. */
        AS_PUBLISHED,
        /** Follows {@link #AS_PUBLISHED} for the same filter. What is published from now on is not marked as stored. */
        LIVE_FROM_NOW;

        int qos() {
            return this == GLANCE ? 0 : 1;
        }
    }

    private static final Logger LOG = Logger.getLogger(Connection.class.getName());
    private static final int GOODBYE_MILLIS = 2000;
    private static final int HANG_UP_MILLIS = 200;
    private static final int LAST_ID = 65_535;
    private static final int LONGEST_TOPIC_AND_ID = 2 + 65_535 + 2;
    private static final int PACKET_TOO_LARGE = 0x95;
    private static final int QUOTA_EXCEEDED = 0x97;

    private final Endpoint endpoint;
    private final Dialect dialect;
    private final Wire wire;
    private final Terms terms;
    private final Outbox outbox;
    private final Thread reader;
    private final Thread writer;
    private final Map<Integer, Completion> pending = new LinkedHashMap<>();
    private final Queue<Completion> unwritten = new ArrayDeque<>();
    private final PacketIds deliveries = new PacketIds();
    private @Nullable Future<?> checks;
    private @Nullable Runnable whenEnded;
    private int lastId;
    private volatile boolean leaving;
    private volatile boolean ended;

    private Connection(Endpoint endpoint, Dialect dialect, Wire wire, Terms terms, String id, Receiver receiver) {
        this.endpoint = endpoint;
        this.dialect = dialect;
        this.wire = wire;
        this.terms = terms;
        this.outbox = new Outbox(terms.quota());
        this.reader = Threads.daemon("prisec-mqtt-read " + id, () -> read(receiver));
        this.writer = Threads.daemon("prisec-mqtt-write " + id, this::write);
    }

    /** Connects with a clean session and a client id of its own. */
    public static Connection open(Endpoint endpoint, Receiver receiver) {
        return openSession(endpoint, BrokerSession.clean(), null, receiver);
    }

    /**
     * Connects, resuming {@code session} if it is persistent and the broker has it.
     *
     * @throws PrisecException with one line that names the cause and the cure
     */
    public static Connection openSession(
            Endpoint endpoint, BrokerSession session, @Nullable Will will, Receiver receiver) {
        Dialect dialect = Dialect.of(endpoint.address());
        Encoded connect = dialect.connect(endpoint, session, will);
        Socket socket = new Socket();
        try {
            Socket speaking = endpoint.address().connect(socket, endpoint.timeoutMillis());
            Wire wire = new Wire(socket, speaking);
            Terms terms = dialect.terms(endpoint, wire.logIn(connect));
            speaking.setSoTimeout(0);
            Connection connection = new Connection(endpoint, dialect, wire, terms, session.clientId(), receiver);
            connection.start();
            return connection;
        } catch (IOException e) {
            PrisecException failure = ConnectFailures.explain(endpoint, e, socket.isConnected());
            Wire.cut(socket);
            throw failure;
        }
    }

    private synchronized void start() {
        checks = KeepAlive.start(wire, terms.keepAliveSeconds(), outbox::ping, this::end);
        writer.start();
        reader.start();
    }

    /** Whether the broker still had the session, with its subscriptions. */
    public boolean resumed() {
        return terms.resumed();
    }

    /** Whether the broker can tell that a live message was published as retained. MQTT 3.1.1 cannot. */
    public boolean keepsRetainFlags() {
        return terms.keepsFlags();
    }

    public boolean isOpen() {
        return !ended;
    }

    /** Never blocks. Fails at once while the endpoint's window is full. */
    public void publish(String topic, byte[] payload, boolean retained, Completion completion) {
        publish(topic, payload, 1, retained, completion);
    }

    /** At QoS 0 it completes once it is written to the socket, and until then takes a place in the window. */
    void publish(String topic, byte[] payload, int qos, boolean retained, Completion completion) {
        send(id -> dialect.publish(id, topic, payload, retained), qos > 0, completion);
    }

    /** Never blocks. */
    public void subscribe(String filter, Completion completion) {
        subscribe(filter, Interest.USUAL, completion);
    }

    /** Never blocks. */
    public void subscribe(String filter, Interest interest, Completion completion) {
        send(id -> dialect.subscribe(id, filter, interest), true, completion);
    }

    /** As {@link #subscribeAndWait}, for a new connection that is of no use without it: a failure closes it too. */
    public Connection subscribedOrClosed(String filter) {
        try {
            subscribeAndWait(filter);
            return this;
        } catch (PrisecException e) {
            close();
            throw e;
        }
    }

    /** Waits for the broker to agree, and throws {@link PrisecException} if it does not. */
    public void subscribeAndWait(String filter) {
        subscribeAndWait(filter, Interest.USUAL);
    }

    public void subscribeAndWait(String filter, Interest interest) {
        Confirmation.ofSubscription(this, endpoint, filter, interest);
    }

    /** Never blocks. */
    public void unsubscribe(String filter, Completion completion) {
        send(id -> dialect.unsubscribe(id, filter), true, completion);
    }

    private void send(IntFunction<Encoded> encoder, boolean answered, Completion completion) {
        boolean tooLarge = false;
        synchronized (this) {
            if (!ended && pending.size() + unwritten.size() < endpoint.window()) {
                do {
                    lastId = lastId % LAST_ID + 1;
                } while (pending.containsKey(lastId));
                Encoded packet = encoder.apply(answered ? lastId : 0);
                tooLarge = (long) packet.head().length + packet.payload().length > terms.largestPacket();
                if (!tooLarge) {
                    if (answered) {
                        pending.put(lastId, completion);
                    } else {
                        unwritten.add(completion);
                    }
                    outbox.add(packet);
                    return;
                }
            }
        }
        if (tooLarge) {
            completion.refused(true);
        } else {
            completion.completed(false);
        }
    }

    private void write() {
        try {
            outbox.writeTo(wire, this::completeWritten);
        } catch (IOException | InterruptedException e) {
            LOG.log(Level.FINE, "the connection was lost", e);
            end();
        }
    }

    private void completeWritten(int count) {
        for (int i = 0; i < count; i++) {
            Completion completion;
            synchronized (this) {
                completion = unwritten.poll();
            }
            if (completion != null) {
                completion.completed(true);
            }
        }
    }

    private void read(Receiver receiver) {
        try {
            while (!ended) {
                readOne(receiver);
            }
        } catch (IOException | InterruptedException | RuntimeException e) {
            LOG.log(Level.FINE, "the connection was lost", e);
        } finally {
            end();
        }
    }

    /** Apart from the loop, so that no packet stays in memory while the next is awaited. */
    private void readOne(Receiver receiver) throws IOException, InterruptedException {
        int first = wire.readByte();
        int length = wire.readLength();
        boolean whole = length <= LONGEST_TOPIC_AND_ID || !receiver.skipsLargePayloads();
        int kept = whole ? length : LONGEST_TOPIC_AND_ID;
        Runnable giveBack = receiver.roomFor(kept);
        try {
            Packet packet = whole ? wire.readBody(first, length) : wire.readStart(first, length, kept);
            switch (packet.type()) {
                case Packet.PUBLISH -> deliver(packet, whole, receiver);
                case Packet.PUBACK, Packet.SUBACK, Packet.UNSUBACK -> complete(packet);
                case Packet.PINGRESP -> {}
                default -> throw new ProtocolException("the broker ended it with packet " + packet.type());
            }
        } finally {
            giveBack.run();
        }
    }

    private void deliver(Packet packet, boolean whole, Receiver receiver) throws InterruptedException {
        String topic = packet.nextString();
        int id = packet.qos() == 0 ? 0 : packet.nextShort();
        boolean live = whole && endpoint.address().mqtt5() && packet.skipProperties();
        Runnable acknowledge = id == 0 ? () -> {} : () -> outbox.acknowledge(id);
        if (!leaving) {
            boolean retained = packet.retained();
            byte[] payload = whole ? packet.rest() : new byte[0];
            receiver.receive(new Arrival(
                    topic, payload, retained, retained && !live, deliveries.skippedBefore(id), acknowledge));
        }
    }

    private void complete(Packet packet) {
        int id = packet.nextShort();
        if (packet.type() != Packet.PUBACK && endpoint.address().mqtt5()) {
            packet.skipProperties();
        }
        int code = packet.nextCode();
        Completion completion;
        synchronized (this) {
            completion = pending.remove(id);
        }
        if (completion == null) {
            return;
        }
        if (packet.type() == Packet.PUBACK) {
            outbox.publicationAnswered();
        }
        if (code < Packet.FIRST_REFUSAL || code == QUOTA_EXCEEDED) {
            completion.completed(code < Packet.FIRST_REFUSAL);
        } else {
            completion.refused(code == PACKET_TOO_LARGE);
        }
    }

    /** Runs {@code action} once the connection has ended, which may be now. It must not block. */
    void whenEnded(Runnable action) {
        synchronized (this) {
            if (!ended) {
                whenEnded = action;
                return;
            }
        }
        action.run();
    }

    /** As {@link #close}, and on MQTT 5 the session ends too. */
    public void closeAndEndSession() {
        if (endpoint.address().mqtt5()) {
            outbox.endSession();
        }
        close();
    }

    /** Says goodbye, so the will is not published. */
    public void close() {
        leaving = true;
        outbox.close();
        boolean interrupted = Thread.interrupted();
        try {
            writer.join(GOODBYE_MILLIS);
            // Hanging up on unread bytes sends a reset, which can overtake the goodbye. So the broker hangs up first.
            reader.join(HANG_UP_MILLIS);
        } catch (InterruptedException e) {
            interrupted = true;
        }
        end();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Fails what is unanswered, in the order that it was sent. */
    @SuppressWarnings("ReferenceEquality") // threads are compared by identity
    private void end() {
        List<Completion> unanswered;
        Runnable action;
        synchronized (this) {
            ended = true;
            unanswered = new ArrayList<>(pending.values());
            unanswered.addAll(unwritten);
            pending.clear();
            unwritten.clear();
            action = whenEnded;
            whenEnded = null;
            if (checks != null) {
                checks.cancel(false);
            }
        }
        wire.cut();
        outbox.close();
        if (Thread.currentThread() != reader) {
            reader.interrupt();
        }
        for (Completion completion : unanswered) {
            completion.completed(false);
        }
        if (action != null) {
            action.run();
        }
    }
}
