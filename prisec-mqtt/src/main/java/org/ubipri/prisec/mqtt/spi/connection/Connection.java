package org.ubipri.prisec.mqtt.spi.connection;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.IntSupplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.mqtt.internal.codec.Packet;
import org.ubipri.prisec.mqtt.internal.codec.PacketCodec;
import org.ubipri.prisec.mqtt.internal.codec.PacketCodec.Encoded;
import org.ubipri.prisec.mqtt.internal.codec.PacketCodecs;
import org.ubipri.prisec.mqtt.internal.codec.Refusal;
import org.ubipri.prisec.mqtt.spi.connection.SentPacket.Kind;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.BrokerCapabilities;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;
import org.ubipri.prisec.mqtt.spi.options.SubscribeMode;
import org.ubipri.prisec.mqtt.spi.options.Will;

/**
 * One MQTT connection, from its CONNECT to its end, with a thread that reads and one that writes. It is never
 * reused, so no acknowledgement or unsent packet can stray onto a later one. Thread-safe.
 */
public final class Connection {
    /**
     * A message from the broker, which sends only so many before it wants them acknowledged.
     *
     * @param stored whether it may be one that the broker had kept from before the subscription
     */
    public record Arrival(String topic, byte[] payload, boolean retained, boolean stored, Runnable acknowledge) {}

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

        default @Nullable DropDetector drops() {
            return null;
        }
    }

    private static final Logger LOG = Logger.getLogger(Connection.class.getName());
    private static final int DISCONNECT_MILLIS = 2000;
    private static final int HANG_UP_MILLIS = 200;
    private static final int LONGEST_TOPIC_AND_ID = 2 + 65_535 + 2;

    private final Endpoint endpoint;
    private final PacketCodec codec;
    private final BrokerSocket socket;
    private final BrokerCapabilities capabilities;
    private final Outbox outbox;
    private final InFlight inFlight;
    private final Thread reader;
    private final Thread writer;
    private final OverlappingFilters overlaps = new OverlappingFilters();
    private final DropDetector.@Nullable Deliveries deliveries;
    private final Semaphore pongs = new Semaphore(0);
    private @Nullable Future<?> keepAlive;
    private @Nullable Runnable whenEnded;
    private boolean finished;
    private volatile @Nullable Refusal disconnect;
    private volatile boolean hungUp;
    private volatile boolean refusedRequest;
    private volatile boolean closing;
    private volatile boolean ended;

    private Connection(
            Endpoint endpoint,
            PacketCodec codec,
            BrokerSocket socket,
            BrokerCapabilities capabilities,
            String id,
            Receiver receiver) {
        this.endpoint = endpoint;
        this.codec = codec;
        this.socket = socket;
        this.capabilities = capabilities;
        this.outbox = new Outbox(capabilities.receiveMaximum());
        this.inFlight = new InFlight(endpoint, capabilities, outbox, overlaps);
        DropDetector drops = receiver.drops();
        IntSupplier spare = endpoint.address().mqtt5() ? () -> 0 : overlaps::spareIds;
        this.deliveries = drops == null ? null : drops.connected(capabilities.resumed(), outbox::ping, spare);
        this.reader = Threads.daemon("prisec-mqtt-read " + id, () -> read(receiver));
        this.writer = Threads.daemon("prisec-mqtt-write " + id, this::write);
    }

    /** Connects with a clean session, under the user's client id if there is one. */
    public static Connection openMain(Endpoint endpoint, Receiver receiver) {
        return openSession(endpoint, endpoint.options().main(), null, receiver);
    }

    /** Connects with a clean session and a client id of its own. */
    public static Connection open(Endpoint endpoint, Receiver receiver) {
        return openSession(endpoint, endpoint.options().other(), null, receiver);
    }

    /**
     * Connects, resuming {@code session} if it is persistent and the broker has it.
     *
     * @throws PrisecException with one line that names the cause and what to do
     */
    public static Connection openSession(
            Endpoint endpoint, BrokerSession session, @Nullable Will will, Receiver receiver) {
        PacketCodec codec = PacketCodecs.of(endpoint.address());
        int keepAliveSeconds = endpoint.options().keepAliveSeconds();
        Encoded connect = codec.connect(session, endpoint.login(), keepAliveSeconds, will);
        Socket tcp;
        try {
            tcp = BrokerSocket.connectTcp(endpoint.address(), endpoint.timeoutMillis());
        } catch (IOException e) {
            throw ConnectFailures.explain(endpoint, e, false);
        }
        try {

            BrokerSocket socket = new BrokerSocket(tcp, endpoint.address(), endpoint.timeoutMillis());
            BrokerCapabilities capabilities = codec.readConnack(socket.logIn(connect), keepAliveSeconds);
            Connection connection = new Connection(endpoint, codec, socket, capabilities, session.clientId(), receiver);
            connection.start();
            return connection;
        } catch (IOException e) {
            PrisecException failure = ConnectFailures.explain(endpoint, e, tcp.isConnected());
            BrokerSocket.abort(tcp);
            throw ConnectFailures.withClientIdAdvice(failure, endpoint.options(), session);
        }
    }

    private synchronized void start() {
        keepAlive = socket.keepAlive(capabilities.keepAliveSeconds(), outbox::ping, () -> end(false));
        writer.start();
        reader.start();
    }

    /** What the broker announced. What goes against it is refused here, and never sent. */
    public BrokerCapabilities capabilities() {
        return capabilities;
    }

    /** Whether the broker still had the session, with its subscriptions. */
    public boolean resumed() {
        return capabilities.resumed();
    }

    /** Whether the broker can tell that a live message was published as retained. MQTT 3.1.1 cannot. */
    public boolean keepsRetainFlags() {
        return capabilities.subscriptionIds();
    }

    public boolean isOpen() {
        return !ended;
    }

    /** The reason that the broker gave for ending it. Null if it gave none, as it never does on MQTT 3.1.1. */
    public @Nullable PrisecException disconnectReason() {
        Refusal reason = disconnect;
        return reason == null
                ? null
                : new PrisecException(
                        reason.reason(),
                        "the broker at " + endpoint.address() + " ended the connection: " + reason.words());
    }

    BrokerAddress address() {
        return endpoint.address();
    }

    /** Whether the other side ended it, and not to refuse a request. */
    boolean wasEndedByPeer() {
        return hungUp && !refusedRequest;
    }

    boolean endedOverRequest() {
        return refusedRequest;
    }

    public boolean awaitsAnswer() {
        return inFlight.awaitsAnswer();
    }

    /** Blocks. False if the connection ends or the time passes first. For one thread at a time. */
    public boolean answersPing(Duration timeout) {
        pongs.drainPermits();
        outbox.ping(pongs::release);
        try {
            return !ended && pongs.tryAcquire(timeout.toMillis(), MILLISECONDS) && !ended;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** As {@link #answersPing}, but one that is only slow to answer has not ended. */
    public boolean endsWithin(Duration timeout) {
        return !answersPing(timeout) && ended;
    }

    /** Never blocks. Fails at once while the endpoint's window is full. */
    public void publish(String topic, byte[] payload, boolean retained, Completion completion) {
        publish(topic, payload, 1, retained, completion);
    }

    /** At QoS 0 it completes once it is written to the socket, and until then takes a place in the window. */
    public void publish(String topic, byte[] payload, int qos, boolean retained, Completion completion) {
        SentPacket request = new SentPacket(retained ? Kind.RETAIN : Kind.PUBLISH, topic, payload.length);
        inFlight.send(request, qos, id -> codec.publish(id, topic, payload, retained), completion);
    }

    /** Never blocks. */
    public void subscribe(String filter, Completion completion) {
        subscribe(filter, SubscribeMode.QOS_1, completion);
    }

    /** Never blocks. */
    public void subscribe(String filter, SubscribeMode mode, Completion completion) {
        inFlight.send(
                new SentPacket(Kind.SUBSCRIBE, filter, 0),
                mode.qos(),
                id -> codec.subscribe(id, filter, mode),
                completion);
    }

    /** Waits for the broker to agree, and throws {@link PrisecException} if it does not. */
    public void subscribeAndWait(String filter) {
        subscribeAndWait(filter, SubscribeMode.QOS_1);
    }

    public void subscribeAndWait(String filter, SubscribeMode mode) {
        AwaitedCompletion answer = new AwaitedCompletion();
        subscribe(filter, mode, answer);
        if (!answer.await(endpoint.timeoutMillis())) {
            PrisecException cause = answer.refusal() == null ? disconnectReason() : answer.refusal();
            throw ConnectFailures.ofSubscription(address(), filter, cause);
        }
    }

    /** Never blocks. */
    public void unsubscribe(String filter, Completion completion) {
        inFlight.send(new SentPacket(Kind.UNSUBSCRIBE, filter, 0), 1, id -> codec.unsubscribe(id, filter), completion);
    }

    private void write() {
        try {
            outbox.writeTo(socket, inFlight::onWritten);
        } catch (IOException | InterruptedException e) {
            LOG.log(Level.FINE, "the connection was lost", e);
            // A broker that hangs up in the middle of a packet may first have said why.
            awaitEnd(reader, HANG_UP_MILLIS);
            end(true);
        }
    }

    private void read(Receiver receiver) {
        boolean byPeer = true;
        try {
            while (!ended && disconnect == null) {
                readOne(receiver);
            }
        } catch (IOException | InterruptedException | RuntimeException e) {
            LOG.log(Level.FINE, "the connection was lost", e);
            byPeer = e instanceof IOException && !(e instanceof ProtocolException);
        } finally {
            end(byPeer);
        }
    }

    /** Apart from the loop, so that no packet stays in memory while the next is awaited. */
    private void readOne(Receiver receiver) throws IOException, InterruptedException {
        int first = socket.in.readUnsignedByte();
        int length = Packet.readLength(socket.in);
        boolean whole = length <= LONGEST_TOPIC_AND_ID || !receiver.skipsLargePayloads();
        int kept = whole ? length : LONGEST_TOPIC_AND_ID;
        Runnable release = receiver.roomFor(kept);
        try {
            Packet packet = whole
                    ? Packet.readBody(first, length, socket.in)
                    : Packet.readStart(first, length, kept, socket.in);
            switch (packet.type()) {
                case Packet.PUBLISH -> deliver(packet, whole, receiver);
                case Packet.PUBACK, Packet.SUBACK, Packet.UNSUBACK -> inFlight.onAnswer(packet);
                case Packet.PINGRESP -> outbox.pingAnswered().run();
                case Packet.DISCONNECT -> disconnect = Refusal.ofDisconnect(packet);
                default -> throw new ProtocolException("the broker ended it with packet " + packet.type());
            }
        } finally {
            release.run();
        }
    }

    private void deliver(Packet packet, boolean whole, Receiver receiver) throws InterruptedException {
        String topic = packet.nextString();
        int id = packet.qos() == 0 ? 0 : packet.nextShort();
        boolean live = whole && endpoint.address().mqtt5() && packet.skipProperties();
        Runnable acknowledge = id == 0 ? () -> {} : () -> outbox.acknowledge(id);
        if (!closing) {
            boolean retained = packet.retained();
            byte[] payload = whole ? packet.rest() : new byte[0];
            if (deliveries != null && id != 0) {
                acknowledge = deliveries.add(id, packet.redelivered(), acknowledge);
            }
            overlaps.delivered(topic);
            receiver.receive(new Arrival(topic, payload, retained, retained && !live, acknowledge));
        }
    }

    /** Runs {@code action} once the connection has ended, which may be now. It must not block. */
    void whenEnded(Runnable action) {
        synchronized (this) {
            if (!finished) {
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

    /** Sends a DISCONNECT, so the will is not published. */
    public void close() {
        closing = true;
        outbox.close();
        boolean interrupted = Thread.interrupted();
        awaitEnd(writer, DISCONNECT_MILLIS);
        // Closing with unread bytes sends a reset, which can overtake the DISCONNECT. So the broker closes first.
        awaitEnd(reader, HANG_UP_MILLIS);
        end(false);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static void awaitEnd(Thread thread, int millis) {
        try {
            thread.join(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @SuppressWarnings("ReferenceEquality") // threads are compared by identity
    private void end(boolean byPeer) {
        synchronized (this) {
            if (ended) {
                return;
            }
            hungUp = byPeer && !closing;
            ended = true;
            requireNonNull(keepAlive).cancel(false);
        }
        socket.abort();
        outbox.close();
        pongs.release();
        if (Thread.currentThread() != reader) {
            reader.interrupt();
        }
        refusedRequest = inFlight.end(hungUp, disconnect);
        Runnable action;
        synchronized (this) {
            finished = true;
            action = whenEnded;
        }
        if (action != null) {
            action.run();
        }
    }
}
